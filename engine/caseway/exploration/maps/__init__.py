"""The process map: which activity follows which, how often and after how long."""
