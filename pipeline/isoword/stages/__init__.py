"""One module for each stage of the workflow. Each reads and writes the files of `Outputs`."""
