"""Launch a JVM and a Spark session of our own: quiet, sized for this machine, and gone when we are."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from sparksweep.config import secrets
from sparksweep.config.settings import Cluster
from sparksweep.errors import UserError, reason
from sparksweep.spark import machine
from sparksweep.spark.archive import Archive

INSTALL_JAVA = (
    "Spark needs Java 17 or later. Install it (Debian: apt install openjdk-17-jre-headless) or set JAVA_HOME."
)
# A short job ends before the optimising compiler or a parallel collector would pay for themselves.
_SHORT_JOB = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn192m -XX:MetaspaceSize=512m"
_LONG_JOB = "-XX:+UseParallelGC"
_LOG = Path(__file__).with_name("log4j2.properties")


def is_local(master: str) -> bool:
    return re.fullmatch(r"local(\[.*\])?", master) is not None


class Jvm:
    """Starts in the background, so that Python can import and read meanwhile."""

    def __init__(self, cluster: Cluster, long_job: bool) -> None:
        home = os.environ.get("JAVA_HOME")
        java = shutil.which(Path(home, "bin", "java") if home else "java")
        if java is None:
            raise UserError(INSTALL_JAVA)
        import pyspark.sql  # noqa: F401  (here, because two threads importing one package can deadlock)
        from pyspark.find_spark_home import _find_spark_home

        self.cluster, self.long_job = cluster, long_job
        self._folder = Path(tempfile.mkdtemp(prefix="sparksweep-jvm-"))
        self._gateway: Any = None
        self._archive = Archive(java, Path(_find_spark_home(), "jars"), self._folder / "classes")
        self._session = ThreadPoolExecutor(1).submit(self._start)

    @property
    def session(self) -> Any:
        return self._session.result()

    @property
    def has_started(self) -> bool:
        return self._session.done()

    def _settings(self) -> dict[str, str]:
        theirs = dict(self.cluster.conf)
        options = [
            _LONG_JOB if self.long_job else _SHORT_JOB,
            f"-XX:-UsePerfData -Djava.io.tmpdir={self._folder} -Dlog4j2.configurationFile={_LOG.as_uri()} "
            + self._archive.options,
        ]
        if their_options := theirs.pop("spark.driver.extraJavaOptions", ""):
            options = [options[1], their_options] if "GC" in their_options else [*options, their_options]
        ours = {
            "spark.master": self.cluster.master,
            "spark.app.name": "sparksweep",
            "spark.driver.memory": f"{max(machine.memory() // 2**21, 1024)}m",
            "spark.driver.maxResultSize": "0",
            "spark.driver.extraJavaOptions": " ".join(options),
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": (self._folder / "warehouse").as_uri(),
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.icu.caseMappings.enabled": "false",  # with ICU, the first lower() takes seconds
        }
        if is_local(self.cluster.master):
            ours["spark.sql.shuffle.partitions"] = str(machine.cores())
        if re.match(r"local|spark://(127\.0\.0\.1|localhost):", self.cluster.master):
            ours |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
            ours["spark.ui.enabled"] = "false"
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        return ours | theirs

    def _start(self) -> Any:
        from pyspark import SparkConf, SparkContext
        from pyspark.java_gateway import launch_gateway
        from pyspark.sql import SparkSession

        settings = self._settings()
        # Launch settings appear on the JVM's command line, which every user of the machine can read.
        public = [(k, v) for k, v in settings.items() if k.startswith("spark.driver.") or not secrets.is_secret(k)]
        log = self._folder / "jvm.log"
        try:
            with log.open("wb") as output:
                streams = {"stdout": output, "stderr": subprocess.STDOUT, "start_new_session": True}
                self._gateway = launch_gateway(SparkConf(False).setAll(public), streams)
            conf = SparkConf(_jvm=self._gateway.jvm).setAll(list(settings.items()))
            return SparkSession(SparkContext(conf=conf, gateway=self._gateway))
        except Exception as error:
            output_text = log.read_text(errors="replace").strip()
            if "UnsupportedClassVersionError" in output_text:
                raise UserError(INSTALL_JAVA) from None
            cause = reason(error) if self._gateway else output_text.partition("\n")[0] or reason(error)
            raise UserError(f"Spark did not start: {cause}. Check Java, spark.master and spark.conf.") from None

    def remember_classes(self) -> None:
        self._archive.refresh(self.session._jvm.java.lang.System.getProperty("java.class.path"))

    def stop(self, gently: bool) -> None:
        """A local JVM holds nothing to flush, so a process that is about to exit need not wait for it."""
        from pyspark import SparkContext

        if gently or (self.has_started and not is_local(self.cluster.master)):
            with suppress(Exception):
                self.session.stop()
        elif self.has_started and not self._session.exception():
            # It would print a traceback when the JVM hangs up.
            self.session.sparkContext._accumulatorServer.handle_error = lambda *_: None
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if any(str(self._folder) in word for word in child.cmdline()):
                    family = [child, *child.children(recursive=True)]
                    for process in family:
                        with suppress(psutil.Error):
                            process.kill()
                    child.wait(5)
        SparkContext._gateway = SparkContext._jvm = None
        shutil.rmtree(self._folder, ignore_errors=True)
