"""Find and read the config."""

from pathlib import Path

from web3sentinel.config.schema import Config
from web3sentinel.records.files import read_data, validated

CONFIG_NAME = "web3sentinel.toml"


def load_config(path: Path | None = None) -> Config:
    """The given file, else web3sentinel.toml in the working directory, else the defaults."""
    if path is None and not Path(CONFIG_NAME).exists():
        return Config()
    path = path or Path(CONFIG_NAME)
    data = read_data(path)
    config = validated(Config, data, source=str(path))
    return config.model_copy(update={"root": (path.parent / data.get("root", "")).resolve()})
