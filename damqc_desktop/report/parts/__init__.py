"""The parts of the report. Each gives its blocks, or none where it has nothing to say."""
