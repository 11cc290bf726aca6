from genbits.cli.app import main

main()
