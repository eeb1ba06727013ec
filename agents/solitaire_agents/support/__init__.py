"""Files, formats, options, users' modules and workers. Nothing here knows of agents."""
