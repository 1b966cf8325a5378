# Speech Commands, by Pete Warden and Google, CC BY 4.0, with the corpus's own split.
#
#   isoword run config/speech_commands.yaml --corpus DIR --out OUT  # DIR holds testing_list.txt
corpus:
  pattern: "{word}/{speaker}_nohash_{take}.wav"
  test_list: testing_list.txt
  exclude_list: validation_list.txt  # neither trained nor tested on
