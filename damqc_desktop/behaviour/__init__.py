"""Is the structure behaving? Load models, departures from them, limits and corrections."""
