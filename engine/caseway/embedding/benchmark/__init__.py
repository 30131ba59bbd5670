"""Comparing trace encoders on a labelled log, as the survey of Tavares et al. does."""
