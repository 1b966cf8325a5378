# The Free Spoken Digit Dataset, by Zohar Jackson and contributors, CC BY-SA 4.0:
# ten digits, six speakers, 3,000 recordings.
#
#   isoword run config/fsdd.yaml --out OUT               # downloads it, once
#   isoword run config/fsdd.yaml --corpus DIR --out OUT  # DIR is a clone, or its recordings folder
corpus:
  pattern: "{word}_{speaker}_{take}.wav"
  split: leave-one-out    # the dataset's own split has every speaker on both sides
  url: https://github.com/Jakobovski/free-spoken-digit-dataset/archive/26eb9aaf76e81b692f806f9140c2d2777410d7a1.zip
  folder: recordings
  # Of the unpacked recordings: in their folder, LC_ALL=C sh -c 'sha256sum * | sha256sum'
  sha256: 1801eae019c063377d98f831d3f93574f259475df7332bb0e3d1b080fb5e6959
