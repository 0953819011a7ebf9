from web3sentinel.cli import main

main()
