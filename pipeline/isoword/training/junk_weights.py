"""How the measures weigh for each kind of junk. docs/confidence.md says how these numbers were found.

Each is the change in a kind's log odds against a word, as a measure rises by 1 from its mean on the model's
own words. The kinds are: another word, talk, noise, and several words. A measure that is left out counts 0.
"""

WEIGHTS = {
    "linear match": (0.0, -0.5, -0.1, 0.0),
    "linear worst_match": (-1.5, -0.9, -0.8, -1.2),
    "linear word_match": (0.0, -0.8, 0.0, 0.0),
    "linear state_match": (-3.9, -2.2, -2.4, 0.0),
    "linear advantage": (0.0, -1.2, -2.7, 0.0),
    "network match": (0.0, -1.7, 0.0, 0.0),
    "network worst_match": (-0.2, -0.2, -0.1, -1.1),
    "network word_match": (0.0, -0.5, -0.3, 0.0),
    "network state_match": (-2.0, -0.3, -0.4, 0.0),
    "network advantage": (-0.1, 0.0, -3.6, 0.0),
    "loud_length": (-1.8, -0.8, -1.1, -0.1),
    "loud_outside": (0.8, 1.2, 1.4, 0.9),
    "energy_outside": (0.1, 0.6, 0.2, 0.5),
    "pause": (0.0, 0.3, 0.0, 1.8),
    "contrast": (0.6, 2.2, -0.3, -2.5),
    "depth": (-0.2, 0.5, 1.4, -1.4),
    "held": (0.8, 0.5, 0.7, 0.4),
    "rushed": (1.4, 0.6, 0.9, 0.0),
    "drift": (0.4, 0.7, 1.5, 0.0),
    "lead": (-0.6, -0.2, -0.3, 0.0),
    "constant": (-2.6, -4.9, -3.9, -5.8),
}

WEIGHTS_WITH_ENCODER = {
    "linear match": (0.0, -0.3, 0.0, 0.0),
    "linear worst_match": (-1.2, -1.2, -0.9, -0.8),
    "linear state_match": (-1.6, -1.2, -1.7, 0.0),
    "linear advantage": (0.0, 0.0, -1.3, 0.0),
    "linear word_match": (0.0, -0.7, 0.0, 0.0),
    "network match": (0.0, -0.3, 0.0, 0.0),
    "network worst_match": (0.0, -0.4, 0.0, 0.0),
    "network advantage": (0.0, 0.0, -0.7, 0.0),
    "network word_match": (-0.3, 0.0, 0.0, 0.0),
    "encoder match": (0.0, -0.2, 0.0, -1.2),
    "encoder worst_match": (-1.7, -1.1, -0.7, -2.5),
    "encoder state_match": (-0.3, 0.0, -0.6, 0.0),
    "encoder advantage": (0.0, -1.8, -2.7, 0.0),
    "encoder word_match": (-1.2, -0.7, -0.8, 0.0),
    "encoder likelihood": (-0.1, -0.7, 0.0, 0.0),
    "loud_length": (-2.5, -1.8, -2.4, -1.1),
    "loud_outside": (0.2, 0.7, 0.9, 0.1),
    "energy_outside": (0.0, 0.6, 0.3, 0.0),
    "pause": (0.0, 0.4, 0.0, 1.8),
    "contrast": (-0.6, 0.8, -0.8, -6.0),
    "held": (1.4, 1.4, 1.6, 1.5),
    "rushed": (1.1, 0.0, 0.0, 0.0),
    "drift": (0.6, 0.0, 0.3, 0.0),
    "lead": (-0.4, 0.0, -0.2, 0.0),
    "depth": (-0.7, 0.3, 1.2, -2.1),
    "constant": (-3.6, -6.5, -4.6, -7.4),
}
