"""What compiled planners and learners are built on: the simulator, features and referee."""
