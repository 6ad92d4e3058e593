"""The English for every stored message. Projects keep these codes for life, so a code is never removed or reused.

`{value:style}` takes one of the styles in `messages`; `{value:a|b}` gives a where the value is positive or true;
and `{value:#noun}` counts.
"""

_FAULTS = {
    "gap": "No readings for {days:duration} after {after:time}, where one comes every {usual:duration}.",
    "gap.derived": "{gap} There is no value because {cause}.",
    "range.one": "The reading of {value:reading} is {cause}.",
    "range.several": "{count:,} readings, as far as {value:reading}, are {cause}.",
    "range.faulty": "The sensor is faulty: {share:.0%} of its readings are {cause}, as far as {value:reading}.",
    "follows_thermometer": "For {count:#reading} the gauge follows its own thermometer, which has failed. "
    "Correct its raw readings with another thermometer.",
    "not_readable": "It could not be read at {count:#visit} in a row, over {days:duration}: '{text}'.",
    "bad_pass": "The {axis} checksums of this survey stray by up to {stray:.0f} counts at {count:#depth}, "
    "from {top:g} to {bottom:g} m. The probe was not seated alike in its two passes.",
    "unread": "From this survey on, {count:#depth} between {top:g} and {bottom:g} m went unread, and any new movement "
    "there is not in the profile. A probe that cannot pass may be stopped by shear.",
    "bias_shift": "This survey's {axis} profile leans evenly from the bottom, by {size:size} at the top, "
    "as a shift in the probe's bias would make it.",
    "bound": " The file gives only a bound, '{text}', so the true value lies beyond it.",
    "cause.code": "a logger's code for no reading",
    "cause.outside": "impossible for {kind} ({low:g} to {high:g} {unit})",
    "cause.below": "impossible for {kind} (at least {low:g} {unit})",
    "stuck": "The reading stays at {value:reading} for {count:,} readings ({days:duration}), "
    "on a sensor that otherwise moves.",
    "spike.one": "The reading is {size:size} {size:above|below} the readings around{scale}"
    "{newest:; it is too new to tell from a step|}.{bound}",
    "spike.several": "{count:,} readings are up to {size:size} {size:above|below} the readings around{scale}"
    "{newest:; it is too new to tell from a step|}.{bound}",
    "spike.model": "The reading is {size:size} {size:above|below} what {basis} would give"
    "{newest:; it is too new to tell from a step|}.{bound}",
    "scale.scatter": ", {score:.0f} times the usual scatter",
    "scale.steady": ", on an otherwise steady record",
    "spell.spike": "{count:,} spikes within {days:duration}; at the largest, {largest:clause}",
    "spell.gap": "{count:,} gaps within {days:duration}; at the largest, {largest:clause}",
    "spell.shift": "{count:,} shifts within {days:duration}; at the largest, {largest:clause}",
}

_YOUNG = "{young: The record is short, so the seasons may yet explain it.|}"
_LEARNED = "{learned: It began early in the record, so the expected values already include it.|}"
_MOVEMENT = {
    "step": "The reading {size:rises|falls} by {size:size} and stays there, "
    "a step of {score:.0f} times the usual scatter.",
    "step.steady": "The reading {size:rises|falls} by {size:size} and stays there.",
    "step.back": "The reading {size:rises|falls} by {size:size} and is back within {days:duration}, "
    "which is too long or too gradual for a spike.",
    "step.gradual": "The reading {size:rises|falls} by {size:size} in {days:duration}{going:, and is still moving|}.",
    "step.ebbed": "The reading {size:rises|falls} suddenly by {size:size}, and then ebbs back.",
    "shift": "From about {start:date} the reading stands {size:size} ± {margin:rough} {size:above|below} "
    "what {basis} would give." + _LEARNED,
    "bump": "Between about {start:moment} and {end:moment} the reading goes up to {size:size} ± {margin:rough} "
    "{size:above|below} what {basis} would give, and comes back." + _LEARNED,
    "drift": "Since about {start:moment} the reading has drifted {size:size} ± {margin:rough} {size:above|below} "
    "what {basis} would give. {rates}" + _YOUNG,
    "drift.stayed": "Between about {start:moment} and {end:moment} the reading drifted {size:size} ± {margin:rough} "
    "{size:above|below} what {basis} would give, and it has stayed there." + _LEARNED,
    "drift.eased": "From about {start:date} the reading drifted {size:size} ± {margin:rough} {size:above|below} "
    "what {basis} would give, and it is now {latest:size} {latest:above|below}. {rates}",
    "trend": "The reading has {size:risen|fallen} steadily, by {size:size} ± {margin:rough} over {days:duration}. "
    "{rates}" + _YOUNG,
    "acceleration": "The reading is speeding up. Since about {start:moment} it has {size:risen|fallen} by {size:size} "
    "± {margin:rough}. {rates}{failure}" + _YOUNG,
    "failure": " Carried on, its inverse velocity reaches zero between {earliest:time} and {latest:time}. "
    "That is an extrapolation, and not a prediction of failure.",
    "rates": "It now moves by {now:signed} {per}, against {before:signed} before.",
    "per.year": "a year",
    "per.day": "a day",
    "per.hour": "an hour",
    "response": "Since about {start:date} the reading has moved {factor:.2g} times as far with {basis} as it did "
    "before, which takes it up to {size:size} ± {margin:rough} from what they would give." + _LEARNED,
    "response.level": "Since about {start:date} the reading has followed the reservoir as it did not before, "
    "which takes it up to {size:size} ± {margin:rough} from what {basis} would give.",
    "shear": "Between depths of {top:g} and {bottom:g} m the casing has sheared by {size:size} ± {margin:rough} "
    "since about {start:date}, towards {towards}{faster:, and it is speeding up|}. {rates}",
    "wet": "On {at:date} it holds water, after being dry at every visit for {days:duration}.",
    "overflowing": "On {at:date} it is found overflowing, so the water stands above anything that it can read.",
    "basis.loads": "the loads",
    "basis.seasons": "its seasons",
    "basis.past": "its earlier readings",
}

_LIMITS_AND_CRACKS = {
    "limit": "The reading reaches {peak:reading} on {at:time}, {high:above|below} the {action:action|warning} level "
    "of {level:reading} ({count:#reading} beyond a level{flagged:, flagged as faulty|}).{bound}",
    "limit.rate": "The rate of change reaches {peak:signed} a day on {at:time}, above the {action:action|warning} "
    "level of {level:reading} a day ({count:#reading} beyond a level{flagged:, flagged as faulty|}).",
    "crack.width": "Alarm (Ao): the crack is up to {peak:size} wide, over the allowable {level:size} "
    "({major:major|medium}).",
    "crack.opened": "Alarm (Ao): the crack has opened by up to {peak:size}, over the allowable {level:size} "
    "({major:major|medium}).",
    "crack.accumulated": "Alarm (Ao): the change since the first reading reaches {peak:signed}, "
    "beyond the allowable {level:size}.",
    "crack.jump": "Alarm (Ao): the crack {size:opens|closes} by {size:size} between two readings.",
    "crack.jumps": "Alarm (Ao): the crack {size:opens|closes} by {size:size} in {count:,} "
    "jumps{is_back:, and comes back|}.",
    "crack.unusual": "Anomaly ({status}): the crack {size:opens|closes} by {size:size}, with a score of "
    "{alone:.2f} among its own readings and {with_history:.2f} against the history.",
    "crack.unusual_alone": "Anomaly ({status}): the crack {size:opens|closes} by {size:size}, with a score of "
    "{alone:.2f} among its own readings. There is no history to compare it with.",
    "crack.rezeroed": "The reading {size:rises|falls} by {size:size} between two readings. As an instrument change, "
    "that is left out of the crack's width.",
    "crack.unknown_unit": "Not rated: '{unit}' is not known as a unit of length.",
}

_CRACK_ANSWERS = {
    "crack.accelerating": "It is opening faster and faster, now at {rate} mm a year{net}{since}.",
    "crack.opening": "It is opening at {rate} mm a year{net}{since}.",
    "crack.closing": "It is closing at {rate} mm a year{net}{since}.",
    "crack.since": ", and has {moved:opened|closed} by about {moved:rough} since {since:date}",
    "crack.still": "It is {otherwise:otherwise |}still: {rate} mm a year{net}.",
    "crack.unknown": "It cannot be told yet whether it is growing: {rate} mm a year{net}.",
    "crack.too_new": "It cannot be told yet whether it is growing: its record is too short.",
    "crack.net.temperature": ", net of temperature",
    "crack.net.loads": ", net of the loads",
    "crack.net.seasons": ", net of the seasons",
    "crack.swing.temperature": "Its movement is thermal, over a range of {swing:rough}.",
    "crack.swing.loads": "It follows the loads, over a range of {swing:rough}.",
    "crack.swing.seasons": "Its movement is seasonal, over a range of {swing:rough}.",
    "crack.last_jumped": "On {start:date} the reading {size:jumped|fell} by {size:rough}"
    "{is_new:, and later readings have yet to confirm it|}.",
    "crack.last_moved": "It {size:opened|closed} by {size:rough} between {start:date} and {end:date}.",
    "crack.in_all": "In all it has {total:opened|closed} by {total:rough}, in {count:,} steps since {since:date}.",
    "crack.measured": "On {at:date} it was measured as {width:width} "
    "wide{is_over:, over the allowable width|}{beside}.",
    "crack.gauge_read": ", where the gauge gave {gauge:width} on {read:date}",
    "crack.repaired_lately": "It was repaired on {at:date}.",
    "crack.reopened": "It has opened again by {moved:rough} since its repair on {at:date}.",
    "crack.lacks_a_load": "Its thermometer, or another load, has no sound reading lately, which makes that less sure.",
    "crack.is_over": "It is {width:width} wide, over the allowable {allowable:size}, which it first passed on {date}.",
    "crack.has_opened_over": "It has opened by {width:width}, more than the allowable width of {allowable:size}.",
    "crack.will_reach": "It is {width:width} wide, and at this rate would reach the allowable {allowable:size} "
    "on {date}.",
    "crack.repaired": "It was repaired on {at:date}, and has no reading since.",
    "crack.silent": "It is not rated: the gauge has given no reading for {days:duration}, since {last:date}.",
    "crack.faulty": "It is not rated: the gauge is broken. {cause}",
    "crack.no_sound_reading": "None of its latest readings is sound.",
    "crack.gauge_drifts": "It is not rated: its movement was decided to be the gauge's own.",
    "crack.out_of_service": "It is not rated: the gauge is out of service.",
    "crack.until_then": "Until then: {told:clause}",
    "crack.unchecked.unsettled": "Its limit is not checked, as it is not known whether the gauge reads the "
    "crack's width "
    "or a position.",
    "crack.unchecked.position": "Its limit is not checked, as the gauge reads a position and the crack's width has not "
    "been given.",
    "crack.unchecked.fall": "Its limit is not checked until the fall of {at:date} is decided, as that may be a "
    "re-zero.",
    "crack.young": "The record is short, so the seasons may yet explain some of that.",
    "crack.constant": "Every reading is the same, so check that the gauge responds.",
    "advice.accelerating": "Inspect it now, and have an engineer assess the structure.",
    "advice.repair": "Inspect it now. Find the cause, and plan a repair.",
    "advice.opening_fast": "Inspect it now, and find the cause before it gets wider.",
    "advice.opening": "Inspect it, look for the cause, and plan for a repair.",
    "advice.opening_slowly": "It is slow. Keep reading it, and look at it on each routine visit.",
    "advice.closing": "A closing crack needs no repair. Check the gauge's fixings, and look for opening or "
    "crushing nearby.",
    "advice.still": "Routine readings are enough.",
    "advice.unknown": "Keep reading it. This is no all-clear.",
    "advice.unknown_thermometer": "Keep reading it, with a thermometer beside it. This is no all-clear.",
    "advice.unknown_wider": "It has widened, though the season may explain that. Inspect it, and read it more often.",
    "advice.confirm": "Read it again on site, to confirm the reading.",
    "advice.jumped": "Inspect it, and find what moved it. Ask whether the gauge was knocked.",
    "advice.moved": "Inspect it, and find what has opened it.",
    "advice.fell": "Ask whether the gauge was re-zeroed or knocked, and record it if so.",
    "advice.disagree": "Measure it again. If the gauge is wrong, record it as re-zeroed, with the true width.",
    "advice.enter": "Measure it again, and enter that as a reading.",
    "advice.follow": "Keep it under observation.",
    "advice.too_wide": "Assess it, and plan to seal or repair it.",
    "advice.repaired": "Look at it again soon, to see that the repair holds.",
    "advice.silent": "Check the gauge and its logger, and measure the crack by hand.",
    "advice.overdue": "Its reading is overdue. Read it.",
    "advice.faulty": "Mend or replace the gauge, and measure the crack by hand.",
    "advice.no_unit": "Give the sensor its unit, such as mm or µm.",
    "advice.out_of_service": "Measure the crack by hand at each visit.",
    "advice.reread": "It awaits a re-read{comment}. Read it again on site.",
    "advice.unexplained": "It is real and unexplained{comment}. Inspect it, and find the cause.",
    "advice.known": "It has been reviewed{comment}.",
}

_NOTES = {
    "text": "{text}",  # as an earlier release stored it
    "sentences": "{parts}",
    "not_evaluated": "Not evaluated: {cause}.",
    "why.few": "{count:#usable reading}, where {method} needs {least}",
    "why.constant": "every reading is {value:reading}",
    "why.one_time": "every reading has the same time",
    "why.rain": "rain comes in spikes, so only its range and its gaps are checked",
    "why.too_long": "this method is too slow for more than {most:,} readings",
    "why.failed": "the analysis failed ({error})",
    "why.not_run": "the analysis has not been run on this reading",
    "why.loads_cover": "the loads were not recorded for most of this sensor's early readings",
    "why.hst_level": "HST needs the reservoir level during the baseline",
    "why.short_baseline": "it has too few readings to learn from (it needs {readings}, over {days:g} days or more)",
    "why.young": "its normal behaviour has been learned from less than a year of readings",
    "why.silent": "there is no {loads:names} after {since:date}",
    "load.level": "reservoir level",
    "load.tailwater": "tailwater",
    "load.temperature": "air temperature",
    "load.rain": "rain",
    "unchecked": "Not fully checked against the loads: {cause}.",
    "unchecked.seasons": "Not fully checked for slow movement, which is hard to tell from the seasons for 15 months.",
    "unchecked.thermometer": "Not checked for movement while it followed its failed thermometer.",
    "unchecked.profile": "Its profile is not worked out: the register must say what its nodes read, and how far apart "
    "they are. Each node is checked by itself.",
    "unchecked.surveys": "Checked for bad surveys and for shear. There are too few surveys to judge its overall lean.",
    "unchecked.few": "Not checked for slow movement: there are too few readings to learn its normal behaviour from.",
    "model": "Up to {until:date}, the loads and seasons explain {percent:.0f}% of its variation"
    "{useful:|, too little to check a reading by}. A reading is expected within ±{band:size}.",
    "model.none": "There is no load model: {cause}.",
    "model.changes": "It allows for {count:#movement} in that period.",
    "lacking.source": "the reading that it is derived from has failed or was rejected",
    "lacking.thermometer_bad": "its thermometer's reading is impossible, has failed or was rejected",
    "lacking.thermometer_silent": "its thermometer has no reading at that time",
    "lacking.barometer_bad": "its barometer's reading is impossible, has failed or was rejected",
    "lacking.barometer_silent": "its barometer has no reading at that time",
    "lacking.input_bad": "another reading that it needs is lacking, has failed or was rejected",
    "lacking.input_silent": "another sensor in its formula has no reading at that time",
    "lacking.unit": "a unit in its formula cannot be converted",
    "lacking.no_number": "its formula gives no number, as on dividing by zero",
}

_IMPORTS = {
    "place.line": "line {row}",
    "place.record": "record {row}",
    "place.sheet": "sheet {sheet}, row {row}",
    "row.cut": "{place}: '{text}' is cut short",
    "row.overlong": "{place}: '{text}' has more values than there are headings",
    "row.untimed": "{place}: '{text}' has no time that can be read",
    "row.unnamed": "{place}: '{text}' names no sensor",
    "row.stray": "{place}: {time:date} is far from the rows around it; it is imported as written",
    "cell.unreadable": "{place}: '{text}' under {column} is not a number",
    "row.back": "{place}: time runs back from {before:time} to {time:time}; the readings are put in order",
    "row.short": "{place}: '{text}' has more or fewer values than the rest of its array",
    "rows.all": "all the rows with something unreadable: {places}",
    "clock_change": "the hour from {time:time} comes twice, as at a clock change; both are kept as written. "
    "To put them in order, give the logger's zone (--zone), such as Europe/London",
    "zone.unknown": "its zone '{zone}' is not known, so its times stay as written",
    "zone.moved": "its times are moved by up to {hours:g} h, onto the project's clock (UTC{clock})",
    "continues": "{name} continues {sensor}",
    "unit.unknown": "{name}: '{unit}' is not known as a length, so the crack is not rated until the sensor has a unit",
    "converted": "{name} is converted from {written} to {to}",
    "removed": "{name} was removed from the project; its readings are stored, and stay hidden",
    "left_out": "not taken as sensors, {why}: {names}",
    "left.empty": "being empty",
    "left.text": "holding text",
    "left.times": "holding other times",
    "left.keeping": "as book-keeping",
    "left.chosen": "by your choice",
    "left.remarks": "but kept as remarks on the readings",
    "left.no_table": "holding no readings against time",
    "conflict": "{name} at {time:time}: {values:names}; each is kept",
}

_HISTORY = {
    "event.found": "first found",
    "event.found_again": "found again",
    "event.revised": "revised",
    "event.revised_as": "revised, as {cause}",
    "event.over": "it is over",
    "event.resumed": "it goes on",
    "event.not_found": "the analysis no longer finds it",
    "event.new_normal": "a new normal was accepted",
    "event.same_as": "another copy of the project found it as {event}, which has its decisions",
    "event.part_of": "it is now part of {event}",
    "event.rejected": "its readings were rejected",
    "event.readings": "its readings have changed",
    "event.settings": "the settings have changed",
    "event.limits": "the limits have changed",
    "event.corrections": "a re-zero, a repair or a conversion has changed",
    "event.converted": "movement is now looked for in the result that its readings are converted to",
    "event.loads": "the loads were set differently",
    "event.removed": "its sensor was removed",
    "event.upgraded": "carried over from format 1",
    "event.restored": "restored from a decision that format 1 had lost",
    "restored": "An earlier analysis reported this {kind}, of {size:signed}. Only its dates and size were kept.",
}

SENTENCES = _FAULTS | _MOVEMENT | _LIMITS_AND_CRACKS | _CRACK_ANSWERS | _NOTES | _IMPORTS | _HISTORY
