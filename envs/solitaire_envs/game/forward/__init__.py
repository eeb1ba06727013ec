"""Forward moves for games in which most moves can be undone. docs/environments.md has the rule."""
