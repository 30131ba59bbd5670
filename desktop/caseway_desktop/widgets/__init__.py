"""Pictures, tables and controls that the views share."""
