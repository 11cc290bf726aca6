"""The command line. Commands import the library inside their bodies, so that `--help` stays quick."""
