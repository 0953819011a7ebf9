"""`python -m web3sentinel.cli`."""

from web3sentinel.cli import main

main()
