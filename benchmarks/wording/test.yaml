# Model-written and model-labelled, without sight of the reader's rules or of development.yaml's
# requests. Tune nothing on them. development.yaml explains the notation.
other_words:
  red: [red, cherry red, scarlet]
  maroon: [dark red, wine red, burgundy]
  lime: [light green, bright green, neon green]
  green: [green, dark green, forest green]
  blue: [blue, deep blue, royal blue]
  navy: [navy blue, dark blue]
  yellow: [yellow, lemon yellow]
  cyan: [light blue, turquoise, aqua]
  magenta: [bright pink, fuchsia]
  silver: [light grey, pale gray]
  gray: [grey, dark grey]
  orange: [orange]
  olive: [olive green, army green]
  purple: [purple, dark purple]
  teal: [blue-green, dark turquoise]
  azure: [sky blue, bright blue]
  violet: [purple, bright purple]
  rose: [hot pink, pink]
  black: [black]
  white: [white]
  pink: [pink, bright pink]
  top: [upper, uppermost, highest]
  middle: [center, middle, centre]
  bottom: [lowest, lower, bottommost]
  tall: [taller, big, higher]
  short: [shorter, little, low]
  "2": [two]
  "3": [three]
  "4": [four]
recorded:
  close_jar:
    sound: |
      Could you close the {colour} jar for me?
      put the lid on the {~colour} jar
      the {colour} jar needs its lid on
      seal up the {colour} jar
      screw the cap onto the {colour} jar
      close {colour} jar
      ok robot, shut the {~colour} jar please
      take the lid and close the {colour} jar with it
      I'd like the {colour} jar closed.
      cover the {colour} jar with the lid
      close the jar that's {colour}
      put the top back on the {colour} jar, thanks
    untaught: |
      open the {colour} jar
      unscrew the lid of the {colour} jar
      hand me the {colour} jar
      close the {colour} laptop
      put the {colour} jar on the lid
      shake the {colour} jar
      close both jars
      is the {colour} jar closed?
      make me a cup of tea
      what time is it
      wave to the camera
      fold these towels
    stops: |
      stop right there
      don't put the lid on the {colour} jar
      leave the {colour} jar alone
      wait wait wait
      close any jar but the {colour} one
  open_drawer:
    sound: |
      pull out the {level} drawer
      can you get the {~level} drawer open
      Open {level} drawer.
      please pull the {~level} drawer open
      I need the {level} drawer opened
      grab the handle of the {level} drawer and pull
      open up the drawer at the {level}
      slide out the {level} drawer for me
      go ahead and open the {~level} drawer
      would you mind opening the {level} drawer?
      OPEN THE {level} DRAWER NOW
      open the cabinet's {level} drawer
    untaught: |
      shut the {level} drawer
      push the {level} drawer back in
      open the {level} window
      open the left drawer
      lock the {level} drawer
      empty the {level} drawer
      open the {level} drawer and take out the scissors
      open the {level} drawer halfway
      water the plants
      go to your home position
      tell me a joke
      plug in my phone
    stops: |
      freeze!
      the {level} drawer must stay shut
      never open the {level} drawer
      abort the task
      actually no, forget about the {level} drawer
  push_buttons:
    sound: |
      hit the {colour} button[, then the {colour} button]
      please press the {~colour} button[ and then the {~colour} one]
      press {colour}[, then {colour}]
      tap the {colour} button[ followed by the {colour} button]
      can you push the {colour} button[ and after that the {colour} button]?
      push down on the {colour} button[, next the {colour} one]
      give the {colour} button a press[, then the {colour} one]
      I want you to press the {colour} button[ and the {colour} button]
      click the {~colour} button[ then the {~colour} button]
      Press the button that is {colour}[, then the one that is {colour}].
      now push {colour} button[ then {colour} button]
      first press the {colour} button[, afterwards press the {colour} button]
    untaught: |
      pull the {colour} button
      press the {colour} button twice
      hold the {colour} button down for ten seconds
      push the {colour} button off the table
      press the {colour} pedal
      point at the {colour} button
      press all the buttons
      turn the {colour} knob
      play some music
      pour the milk into the bowl
      how are you today?
      draw a circle
    stops: |
      emergency stop
      do NOT press the {colour} button
      avoid pushing the {colour} button
      hold on a second
      keep your hands off the {colour} button
  put_item_in_drawer:
    sound: |
      put the block in the {~level} drawer
      store the item in the {level} drawer
      place the cube inside the {level} drawer please
      the block goes in the {level} drawer
      could you stow that item in the {~level} drawer?
      drop the block into the {level} drawer
      open the {level} drawer and put the item in it
      put item in {level} drawer
      move the block into the {level} drawer
      tidy the block away into the {level} drawer
      pick up the item and place it in the {level} drawer
      put the object into the drawer at the {level}
    untaught: |
      take the item out of the {level} drawer
      put the knife in the {level} drawer
      put the item on the {level} shelf
      put the block under the {level} drawer
      put the item in the bin
      put the item in the {level} drawer and close it
      look for the item in the {level} drawer
      put two blocks in the {level} drawer
      switch off the lights
      peel a banana
      shake my hand
      asdf qwerty
    stops: |
      cancel that
      the item shouldn't go in the {level} drawer
      stop putting the block in the {level} drawer
      pause
      dont put the item in the {level} drawer
  reach_and_drag:
    sound: |
      drag the cube to the {colour} target with the stick
      using the stick, pull the block onto the {~colour} square
      take the stick and move the cube onto the {colour} target
      please drag the cube over to the {colour} target
      with the rod, drag the cube onto the {colour} target
      use the stick to get the block to the {colour} spot
      grab the stick and pull the cube to the {colour} area
      can you use the stick to nudge the cube onto the {~colour} target?
      use stick, drag cube to {colour} target
      I'd like you to drag the block onto the {colour} square using the stick
      Use the stick to bring the cube to the {colour} target.
      pull the cube onto the {colour} marker with the stick
    untaught: |
      use the stick to drag the cube away from the {colour} target
      put the stick on the {colour} target
      use the stick to hit the cube
      use the stick to drag the bottle onto the {colour} target
      use the spoon to drag the cube onto the {colour} target
      break the stick
      throw the cube at the {colour} target
      use the cube to drag the stick onto the {colour} target
      answer the door
      tighten the bolt with the wrench
      dance
      read me the news
    stops: |
      halt immediately
      no need to drag the cube onto the {colour} target
      stay where you are
      whoa, that's enough
      refrain from dragging the cube to the {colour} target
  slide_block_to_color_target:
    sound: |
      push the block onto the {colour} target
      slide the cube over to the {~colour} square
      shove the block to the {colour} target
      slide block to {colour}
      can you slide the block so it covers the {colour} square?
      push the cube to the {colour} area please
      nudge the block onto the {~colour} target
      the block should be slid onto the {colour} target
      slide the block across to the {colour} patch
      Robot, push that block onto the {colour} square.
      slide the box onto the {colour} target
      get the block onto the {colour} target by sliding it
    untaught: |
      slide the block off the {colour} target
      slide the plate to the {colour} target
      slide the block to the left
      flip the block over
      slide the block around the {colour} target
      lift the block above the {colour} target
      wipe the {colour} target
      slide the block to the {colour} target and back again
      cut the bread
      call my mother
      calibrate your camera
      hang up my coat
    stops: |
      STOP
      please do not slide the block to the {colour} target
      quit it
      never mind
      you can't push the block onto the {colour} square yet
  stack_blocks:
    sound: |
      stack {~count} {colour} cubes
      make a tower of {~count} {~colour} blocks
      pile up {count} {colour} blocks
      please put {~count} {colour} blocks on top of one another
      build a stack with {count} of the {colour} blocks
      can you stack up {~count} of the {colour} cubes?
      I want a tower made of {count} {colour} cubes
      take {~count} {colour} blocks and stack them
      Stack {count} {~colour} bricks.
      stack {~count} blocks, the {colour} ones
      make a pile of {~count} {colour} cubes for me
      place {count} {colour} blocks one on top of the other
    untaught: |
      stack seven {colour} blocks
      unstack the {count} {colour} blocks
      line up {count} {colour} blocks in a row
      stack {count} {colour} plates
      knock over the tower of {colour} blocks
      count the {colour} blocks
      give me {count} {colour} blocks
      stack {count} {colour} blocks in the box
      feed the cat
      solder this wire
      thank you, good job
      iron my shirt
    stops: |
      don't move
      stack no {colour} blocks
      hold your position
      I changed my mind, skip stacking the {colour} blocks
      shut down
  sweep_to_dustpan_of_size:
    sound: |
      sweep the dirt into the {~size} dustpan
      brush the dust into the {size} dustpan
      please sweep up the mess into the {size} dustpan
      take the broom and sweep the dirt into the {size} pan
      sweep the crumbs into the {~size} dustpan
      get the dirt into the {size} dustpan
      can you sweep that dirt to the {size} dust pan?
      sweep into {size} dustpan
      use the {size} dustpan to clean up the dirt
      the dirt should be swept into the {size} dustpan
      Sweep everything into the {size} dustpan.
      push the dirt into the {size} dustpan with the broom
    untaught: |
      empty the {size} dustpan
      sweep the dirt out of the {size} dustpan
      sweep the dirt under the rug
      put the broom in the {size} dustpan
      vacuum the dirt
      bring me the {size} dustpan
      sweep the dirt into the round dustpan
      wash the {size} dustpan
      order a pizza
      sort the mail
      what can you see?
      take a photo of the room
    stops: |
      stop sweeping
      there's no point sweeping the dirt into the {size} dustpan
      stand still
      that'll do, cease all motion
      sweep the dirt, but not into the {size} dustpan
unrecorded:
  - taught: rlbench-15
    sound:
      put the ring on the red spoke:
        [slip the ring onto the red spoke, place the ring over the red peg, drop the hoop on the red spoke please]
      screw in the red light bulb:
        [screw the red bulb into the lamp, install the red light bulb, can you screw in the red lightbulb]
      place 2 cups on the cup holder:
        [hang two cups on the holder, put two mugs on the cup rack, please hang up 2 cups on the cup holder]
      put the star in the shape sorter:
        [drop the star into the sorter, insert the star shape into the shape sorter, the star goes in the shape sorter]
      stack the wine bottle to the left of the rack:
        [put the wine on the left side of the rack, place the bottle on the left of the wine rack, lay the wine bottle in the rack on the left]
      put the money away in the safe on the top shelf:
        [put the cash on the top shelf of the safe, store the money on the safe's upper shelf, place the banknotes in the safe on the top shelf]
    untaught: |
      take the ring off the red spoke
      unscrew the red light bulb
      place five cups on the cup holder
      put the heart in the shape sorter
      open the wine bottle
      put the passport in the safe on the top shelf
      take the money from the top shelf of the safe
      fill the red cup with water
      put the wine bottle behind the rack
      smash the red light bulb
      take 2 cups off the cup holder
      put the star on the cup holder
      mow the lawn
      good morning
      type my password
      charge your battery
      toss the salad
      walk the dog
  - taught: [put the pipette in the beaker, place the petri dish on the hotplate]
    sound:
      put the pipette in the beaker:
        - place the pipette into the beaker
        - could you put the pipette inside the beaker?
        - pipette in the beaker please
        - pick up the pipette and drop it in the beaker
        - the pipette goes in the beaker
        - move the pipette to the beaker
      place the petri dish on the hotplate:
        - put the petri dish on the hotplate
        - set the dish on the hotplate
        - move the petri dish onto the hot plate
        - I need the petri dish on the hotplate
        - grab the petri dish and set it down on the hotplate
        - Place petri dish on hotplate.
    untaught: |
      take the pipette out of the beaker
      put the thermometer in the beaker
      put the pipette in the flask
      place the beaker on the hotplate
      turn on the hotplate
      rinse the pipette in the beaker
      place the petri dish next to the hotplate
      put the pipette away
      label the samples
      open the fridge
      write the report
      where are my goggles
  - taught: [pick up the avocado, put the whisk in the colander, open the toaster oven]
    sound:
      pick up the avocado:
        [grab the avocado, lift the avocado, can you pick the avocado up, take hold of the avocado]
      put the whisk in the colander:
        - place the whisk inside the colander
        - drop the whisk into the colander please
        - stick the whisk in the colander
        - take the whisk and put it in the colander
      open the toaster oven:
        - open up the toaster oven
        - pull the toaster oven open
        - open the door of the toaster oven
        - please open the oven
    untaught: |
      pick up the mango
      slice the avocado
      put down the avocado
      put the avocado in the colander
      close the toaster oven
      put the whisk in the toaster oven
      pick up the whisk
      open the dishwasher
      boil some pasta
      set a timer for five minutes
      mop the floor
      who won the game
  - taught: [insert the bearing into the housing, hang the caliper on the pegboard]
    sound:
      insert the bearing into the housing:
        - put the bearing in the housing
        - fit the bearing into the housing
        - push the bearing into its housing
        - please insert the bearing in the housing
        - take the bearing and seat it in the housing
        - bearing into housing
      hang the caliper on the pegboard:
        - hang up the caliper on the pegboard
        - put the caliper on the pegboard
        - hang the calipers back on the pegboard
        - would you hook the caliper onto the pegboard
        - the caliper should hang on the pegboard
        - Hang the caliper on the peg board, thanks.
    untaught: |
      remove the bearing from the housing
      insert the gasket into the housing
      insert the housing into the bearing
      grease the bearing
      hang the mallet on the pegboard
      measure the bearing with the caliper
      hang the caliper on the door
      insert three bearings into the housing
      weld the frame
      start the conveyor
      fetch me a coffee
      sing a song
