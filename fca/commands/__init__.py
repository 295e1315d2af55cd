"""The commands of the concept workbench and the advisor."""
