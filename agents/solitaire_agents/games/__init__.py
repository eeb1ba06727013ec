"""The kits: a folder for each game, named as in `solitaire_envs`."""
