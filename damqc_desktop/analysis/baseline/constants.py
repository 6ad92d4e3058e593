"""The constants of the model of a sensor and of the search for movement. docs/movement.md explains them."""

# Means. Readings are averaged over the shortest of these spans, in days, that gives no more than MOST_MEANS.
SPANS = (1 / 86_400, 5 / 86_400, 20 / 86_400, 1 / 1440, 5 / 1440, 1 / 72, 1 / 24, 1 / 8, 1.0, 2.0, 7.0)
MOST_MEANS = 200
MEANS_TO_AN_OCTAVE = 56, 128  # with no loads, and with; older means are twice as long, and so on
READINGS_TO_A_MEAN = 24  # at most; they are sampled evenly
LEAST_MEANS = 6

# The model. Memories are in days.
LOAD_MEMORIES = {"level": (3, 10, 30, 90, 270), "tailwater": (10,), "temperature": (3, 10, 30, 90), "rain": (3, 10, 30)}
NOISE_MEMORIES = (0.002, 0.015, 0.12, 1.1, 10.0, 90.0)  # the three shortest that outlast a mean are used
SMOOTH_MEMORY = 12.0
AGEING_DAYS = (20.0, 100.0, 500.0, 2500.0)
SMOOTH_OVER = 1.5  # standard deviations of the loads: the length scale of their interplay
SEASONS_KNOWN = 1.25  # years, from which a record is no longer young
LEAST_FOR_LOADS = 24, 20.0  # readings, and days
BRIDGED_DAYS = 15.0  # a load is silent in a longer gap
# Bounds on a part's variance, as shares of the readings' own.
UNSEEN = 0.2  # the least for the curve and the interplay of the loads, so that unseen loads are uncertain
WEATHER = 0.02  # in a young record, the least for the weather, and for seasons that a thermometer does not show
WANDERING = 0.0016  # the most for a half-year's wandering of the response
NOISIER = 2.0  # times the usual scatter, from which readings count for less
COVERAGE = 0.99  # of the band
USEFUL = 0.3  # of the variance, which the loads must explain to vouch for a reading

# Learning.
FITTING_ROUNDS = 8
LEARNING_CLIP = 3.0  # standard deviations
# The newest days teach nothing, or a movement would hide itself. How well loads fit changes with the reservoir's
# regime, so with them the noise must be more recent.
UNLEARNED_DAYS = 365.0, 60.0  # with no loads or a young baseline; and else
TRIAL_Z = 4.0  # from which the model is fitted again, to see whether a shape had inflated its noise
MOST_TRIALS = 3
PROOF = 5.5  # times the logarithm of the number of means: the deviance that a shape must then gain
PROVEN_Z = 6.0
GROSS_Z = 20.0  # from which a past movement is no part of the sensor's noise

# The search. Each z is in standard errors, at a sensitivity of 1.
CLIP = 2.0  # standard deviations, for the tests of SLOW_Z and OTHER_Z
SLOW_Z = 4.0  # a change of rate, or an acceleration
OTHER_Z = 4.8  # a step, a ramp, a bump or a changed response
SHARP_Z = 9.0  # any shape, unclipped
CALIBRATING_MEANS = 6  # the run of errors whose sum shows how far the model understates them
WATCHED_DAYS = 400.0  # in which any shape may start; older ones need PROOF
NEAR_PROVEN_DAYS = 60.0  # by which a proven shape may move
LEAST_NOISES = 1.3  # the smallest movement, in standard deviations of the sensor's noise
RESPONSE_MEANS = (1, 3, 8)  # over which a changed response may set in
MOST_SHAPES = 24

# The events.
BACK = 0.35  # of its peak: a movement with less left has come back
MINOR = 0.15  # of a movement: a smaller one beside it is part of it
BESIDE = 2  # means: movements as near as this follow on from one another
OWN_EVENT = 3.0  # times the rate or size of the movement that it falls in
RUNAWAY = 10.0  # times the latest rate, up to which a new reading only carries on a movement
SET_OFF = 0.01  # of a large movement, which dates its start
EBBING_MEANS = 16  # within which a step that is undone has ebbed back
SEASONAL_DAYS = 20.0  # a shorter record shows no season
SUDDEN_READINGS = 3
TREND_SCATTERS = 10.0
YOUNG_TREND_SCATTERS = 50.0
LONGER_THAN_A_SEASON = 270.0  # days: no annual cycle goes one way for this long

# The present rate.
RATE_DAYS = 365.0  # over which it is averaged, unless it has changed since
STILL_GOING = 0.2  # of its length: a movement that was fitted to end no longer ago than this goes on
BEND_Z = 3.0  # for a change of rate that the search has left to the trend or the seasons
UNSEEN_SEASON = 0.5  # of the thermal movement: in a young record, the season that the thermometer may not show

# Acceleration.
WINDOW_RATIO = 0.75  # from one window to the next
PAUSE_WINDOWS = 4  # this many that fail in a row part two movements
CLEAR_CHANGE = 20.0  # times its error, from which the last change alone gives the rate now
SPEEDING_Z = 3.0  # for each rise in velocity
SPEEDING_FACTOR = 1.5  # the least that the velocity must have grown by
LEAST_FOR_ACCELERATION = 8  # readings
FAILURE_REACH = 0.1, 2.0  # of a window: the least and the most time left that it can show
FAILURE_MARGIN = 1.5  # widens the spread of the extrapolated times, either way
