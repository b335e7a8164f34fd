"""The studies by name. Each is the `STUDY` of the module of that name in this package."""

STUDIES = {
    "sites": "how often a survey's winner is the best site, and how well rank intervals cover",
    "centres": "the default curve against a line, a quadratic, a tested choice or a mixture",
    "spreads": "what a spread that changes with size does to small units",
    "adjusted": "what adjusting for case mix gains where sicker patients go to better hospitals",
    "calibration": "whether the panel models' posteriors and rank intervals are calibrated",
    "averages": "what the panel model gains over plain averages",
    "planning": "what reviews that are planned in rounds save, and at what risk",
    "traps": "how the default models do on tables that mislead simpler ones",
}
