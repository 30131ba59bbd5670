"""The project file. docs/projects.md describes its format."""
