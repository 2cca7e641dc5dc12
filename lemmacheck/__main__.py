from lemmacheck.cli.grammar import main

if __name__ == "__main__":
    main(prog_name="lemmacheck")
