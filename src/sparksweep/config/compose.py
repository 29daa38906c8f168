"""Compose the configs with Hydra, and turn the result into typed settings."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import TypeAdapter, ValidationError
from yaml import YAMLError

from sparksweep.config import bundled, secrets
from sparksweep.config.overrides import GROUPS, divide, key_of
from sparksweep.errors import UserError, did_you_mean, listed

T = TypeVar("T")
_adapter: Any = cache(TypeAdapter)
AXES = ("fill", "scaler", "model")


def load(schema: type[T], overrides: Sequence[str] = (), config_dir: Path | None = None) -> T:
    """The settings of a command: `schema` is Train, Predict, Promote or Publish."""
    typed = tuple(f"{o.partition('=')[0]}={secrets.shown(key_of(o), o.partition('=')[2])}" for o in overrides)
    try:
        raw = _composed(schema.__name__.lower(), overrides, config_dir)
        given = {"overrides": [*typed, *([f"--config-dir={config_dir}"] if config_dir else [])], "config": _shown(raw)}
        values: Any = OmegaConf.to_container(OmegaConf.create(raw), resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise UserError(f"Say {error.full_key}=... See sparksweep --help.") from None
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        options = error.options or []
        cure = f"{did_you_mean(name, options)} Choose from: {listed(options)}." if options else ""
        raise UserError(f"There is no {group or 'config'} called {name!r}.{cure}") from None
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        cause = " ".join(re.split(r"\nSee http|\n\s+full_key", str(error) or str(error.__cause__))[0].split())
        raise UserError(f"The settings cannot be read: {cause}") from None
    for axis in AXES if "split" in values else ():
        named = axis in map(key_of, overrides)
        values[axis] = [
            {"name": name, "kind": option.pop("kind"), "settings": option, "named": named}
            for name, option in values[axis].items()
        ]
    return validated(schema, {**values, "given": given}, known=[key for key, _ in flat(raw)])


def validated(schema: type[T], values: Mapping[str, Any], known: Sequence[str], prefix: str = "") -> T:
    try:
        return cast(T, _adapter(schema).validate_python(values))
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda e: e["type"] == "missing")
        key = prefix + ".".join(str(part) for part in error["loc"] if part != "[key]")
        if error["type"] == "unexpected_keyword_argument":
            key = next((k for k in known if k.startswith(key + ".")), key)
            others = [k for k in known if k != key]
            cure = did_you_mean(key, others) or " `--cfg job` and docs/configuration.md list the settings."
            raise UserError(f"Unknown setting {key!r}.{cure}") from None
        if error["type"] == "missing":
            raise UserError(f"The setting {key} is needed.") from None
        problem = error["msg"].replace("Input should", "it should")
        raise UserError(f"{key} cannot be {secrets.shown(key, repr(error['input']))}: {problem}.") from None


def flat(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _composed(root: str, overrides: Sequence[str], config_dir: Path | None) -> dict[str, Any]:
    for_hydra, written = divide(overrides)
    if config_dir:
        _check_folder(config_dir)
        for_hydra.append(f"hydra.searchpath=['file://{config_dir.resolve()}']")
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with warnings.catch_warnings(action="ignore"), initialize_config_dir(str(bundled.CONF), version_base="1.3"):
            config: Any = OmegaConf.to_container(compose(root, for_hydra))
    finally:
        GlobalHydra.instance().hydra = callers
    for path, value in written:
        section = config
        for key in path[:-1]:
            section = section.setdefault(key, {})
        section[path[-1]] = value
    if isinstance(conf := config.get("spark", {}).get("conf"), dict):
        config["spark"]["conf"] = dict(flat(conf))
    if root == "train":
        data = config["data"]
        data["label"] = bundled.DEFAULT_LABELS.get(data["path"]) if data["label"] is None else data["label"]
        for axis in AXES:
            config[axis] = _selected(axis, config.get(axis) or {}, overrides, config_dir)
    return dict(config)


def _selected(axis: str, options: dict[str, Any], overrides: Sequence[str], folder: Path | None) -> dict[str, Any]:
    """Only an option's own file sets `kind`, which tells it from settings that a preset left for an unselected one."""
    selected = {name: option for name, option in options.items() if isinstance(option, dict) and "kind" in option}
    for name in options.keys() - selected.keys():
        if not isinstance(options[name], dict) or (folder and (folder / axis / f"{name}.yaml").exists()):
            raise UserError(
                f"{axis}.{name} is not a setting. A file {axis}/NAME.yaml nests its settings under `NAME:`, "
                f"beside a `kind:` that says which built-in {axis} it is."
            )
        if any(key_of(override).split(".")[:2] == [axis, name] for override in overrides):
            raise UserError(
                f"{axis}.{name} is set, but {name!r} is not among the selected: {listed(selected)}."
                + (did_you_mean(name, selected) or f" Add {axis}={name}.")
            )
    if not selected:
        choices = listed(sorted(file.stem for file in (bundled.CONF / axis).glob("*.yaml")))
        raise UserError(f"The grid is empty: no {axis} is selected. Set {axis} to one or more of: {choices}.")
    return selected


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"--config-dir {folder} is not a folder.")
    for group in GROUPS:
        for file in (folder / group).glob("*.yaml"):
            if (bundled.CONF / group / file.name).exists():
                raise UserError(f"{file} has the name of a built-in {group}, which Hydra would use instead. Rename it.")


def _shown(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _shown(item, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
    if isinstance(value, list):
        return [_shown(item, key) for item in value]
    shown = secrets.shown(key, str(value))
    return value if shown == str(value) else shown
