"""web3sentinel.toml: its schema, reading it, and writing a first one."""
