name: An app is read or operated wrongly
description: A control is missing, a click goes astray, or a step reports the wrong result.
labels: [desktop]
body:
  - type: input
    id: system
    attributes:
      label: The app and the system
      placeholder: Notepad 11.2410 on Windows 11 24H2, two monitors at 100% and 150%
    validations:
      required: true
  - type: textarea
    id: steps
    attributes:
      label: What you ran, what Deskhand said, and what the app did
    validations:
      required: true
  - type: textarea
    id: self
    attributes:
      label: The output of `deskhand doctor self`
      description: It opens a small window of its own and takes under a minute. Leave the mouse and keyboard alone meanwhile.
      render: text
    validations:
      required: true
  - type: textarea
    id: app
    attributes:
      label: The output of `deskhand doctor app NAME --save tree.json`, and that file
      description: >-
        Run it while the app shows the place that goes wrong, and drag tree.json into this box. The file holds none of
        the app's texts. The output names your windows by their titles and may name your files, so remove what is private.
    validations:
      required: true
