"""Lets the libraries that servers are made with load into the snapshot."""

from typing import Any, NoReturn

from .. import environment, freshness


class _NoCodec:
    def seal(self, _payload: object) -> NoReturn:
        raise NotImplementedError("a server cannot ask for input here, since sealing its state needs cryptography")

    unseal = seal


def adapt_request_state(module: Any) -> None:
    """Every server of mcp 2 makes a key, for a cipher that is native code. So none is made."""
    module.RequestStateSecurity.ephemeral = classmethod(lambda cls, **options: cls(codec=_NoCodec(), **options))


def adapt_settings(module: Any) -> None:
    """It lists the whole environment, but depends only on the variables of its fields."""
    load = module.EnvSettingsSource._load_env_vars

    def load_sought(source: Any) -> Any:
        fields = source.settings_cls.model_fields.items()
        names = [name for field_name, field in fields for _, name, _ in source._extract_field_info(field, field_name)]
        outer, environment.sought = environment.sought, tuple(name.lower() for name in names) or ("",)
        try:
            return load(source)
        finally:
            environment.sought = outer

    module.EnvSettingsSource._load_env_vars = load_sought


def adapt_pydantic(module: Any) -> None:
    """Releases of mcp 1 import this private name, and cannot have the pydantic of their day."""
    vars(module).setdefault("eval_type_backport", module.eval_type)


def adapt_dateutil(module: Any) -> None:
    """Its parser notes the year, for dates that give only two digits of theirs."""
    freshness.refreshers.append(module.DEFAULTPARSER.info.__init__)


def adapt_loguru(module: Any) -> None:
    freshness.refreshers.append(lambda: setattr(module, "start_time", module.aware_now()))
