"""Is the structure moving? Steps, ramps and departures from the baseline. They flag no reading."""
