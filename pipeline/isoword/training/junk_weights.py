"""How the measures weigh for each kind of junk. docs/confidence.md says how these numbers were found.

Each is the change in a kind's log odds against a word, as a measure rises by 1 from its mean on the model's
own words. The kinds are: another word, talk, noise, and several words.
"""

WEIGHTS = {
    "linear match": (-0.2, -0.8, -1.0, -0.1),
    "linear worst_match": (-1.4, -0.7, -0.8, -1.4),
    "linear state_match": (-4.4, -3.4, -2.3, 0.0),
    "linear advantage": (-0.7, -2.0, -1.6, 0.0),
    "linear speech": (1.6, 1.9, -5.1, 3.0),
    "network match": (0.0, -1.4, 0.0, 0.0),
    "network worst_match": (0.0, 0.0, 0.0, -0.8),
    "network state_match": (-0.5, 0.0, -1.0, 0.0),
    "network advantage": (-0.4, -0.7, -2.1, 0.0),
    "network speech": (2.5, 3.0, -8.4, -0.4),
    "loud_length": (-1.8, -0.4, -0.9, -0.2),
    "loud_outside": (0.8, 1.1, 1.3, 0.8),
    "energy_outside": (0.2, 0.6, 0.3, 0.5),
    "pause": (0.0, 0.3, 0.0, 1.8),
    "contrast": (0.8, 2.0, -0.8, -0.7),
    "held": (0.8, 0.3, 0.8, 0.2),
    "rushed": (1.1, 0.3, 1.9, 0.0),
    "drift": (0.8, 1.0, 1.6, 0.0),
    "lead": (-0.7, -0.5, -0.3, -0.2),
    "constant": (-2.4, -4.1, -4.0, -4.8),
}
