"""Figures and tables made from the marts, for the explorer, the HTML report and papers alike."""
