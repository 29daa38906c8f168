from sparksweep.cli import run

run()
