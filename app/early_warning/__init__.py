"""Can a prompt's next drop be foreseen? Fit on the marts, test honestly, and write to the lake."""
