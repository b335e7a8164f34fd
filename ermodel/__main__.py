from ermodel.cli import main

main()
