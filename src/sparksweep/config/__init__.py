"""Settings: from the command line, through Hydra, to frozen dataclasses."""
