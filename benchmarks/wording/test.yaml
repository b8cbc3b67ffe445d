# Model-written and model-labelled, and set aside before the reader's rules were. Tune nothing on
# them. development.yaml explains the notation.
other_words:
  red: [bright red, scarlet, red]
  maroon: [dark red, burgundy, maroon]
  lime: [bright green, lime green, lime]
  green: [dark green, green]
  blue: [bright blue, royal blue, blue]
  navy: [dark blue, navy blue]
  yellow: [bright yellow, yellow]
  cyan: [turquoise, aqua, light blue]
  magenta: [fuchsia, bright pink]
  silver: [light grey, light gray]
  gray: [grey]
  orange: [bright orange, orange]
  olive: [olive green, dark yellow]
  purple: [dark purple, purple]
  teal: [blue-green, dark cyan]
  azure: [sky blue, azure blue]
  violet: [bright purple, purple]
  rose: [hot pink, deep pink]
  black: [black]
  white: [white]
  pink: [magenta, pink]
  top: [upper, highest, topmost]
  middle: [centre, central, middle]
  bottom: [lower, lowest]
  tall: [taller, bigger, large]
  short: [shorter, smaller, small]
  "2": [two]
  "3": [three]
  "4": [four]

recorded:
  close_jar:
    sound: |
      Can you close that {colour} jar now?
      put the cap on the {~colour} jar
      the lid goes on the {colour} jar
      screw the {colour} jar's lid on
      seal the {~colour} jar with the lid
      why don't you shut the {colour} jar
      I need you to put a lid on the {colour} jar
      carefully close the {~colour} jar
      get the lid and screw it onto the {colour} jar
      cover up the {colour} jar, please
      clsoe the {colour} jar
      next, close the {colour} container
      replace the lid on the {colour} jar
      don't forget to close the {~colour} jar
    untaught: |
      close the {colour} jar and throw it away
      tip the {colour} jar over
      move the {colour} jar to the left
      close the {colour} book
      take the cap off the {colour} jar
      put the lid next to the {colour} jar
      put a coin in the {colour} jar
      pick up the lid
      is the {colour} jar closed?
      schließe das Glas
      clean the {colour} jar
      bring me the {colour} jar
    stops: |
      stop closing the jar
      you must not close the {colour} jar
      keep the {colour} jar open
      STOP IT NOW
      close any jar but the {colour} one
  open_drawer:
    sound: |
      pull the {~level} drawer out
      could you open up the {level} drawer for me
      I want the {~level} drawer open
      slide open the {level} drawer
      grab the handle of the {level} drawer and pull it open
      open the {~level} drawer right now
      gently pull open the {level} drawer
      the {level} drawer: open it
      opne the {level} drawer
      open the cabinet's {~level} drawer, thanks
      your task is to open the {level} drawer
      pull out the drawer at the {level}
      try opening the {~level} drawer
      just open the {level} drawer
    untaught: |
      push in the {level} drawer
      open the {level} drawer and then close it again
      open all the drawers
      open the fourth drawer
      open the {level} window
      open the drawer
      label the {level} drawer
      open the {level} drawer and take out the spoon
      ouvre le tiroir du haut
      open the oven
      kick the {level} drawer
      what is in the {level} drawer?
    stops: |
      never open the {level} drawer
      leave the {level} drawer closed
      wait a second
      dont open the {level} drawer
      hold on, stop
  push_buttons:
    sound: |
      press {colour}[, then {colour}]
      hit the {~colour} button[ and then the {~colour} button]
      please tap the {colour} button[, and next the {colour} one]
      push down on the {colour} button[, then on the {colour} button]
      can you press the {~colour} one[, followed by the {~colour} one]?
      the {colour} button should be pressed[, then the {colour} button]
      give the {colour} button a press[, and then the {colour} one]
      click on the {colour} button[, then click on the {colour} button]
      now push the {~colour} button[ and afterwards the {~colour} button]
      firmly press the {colour} button[, then the {colour} button]
      I need the {colour} button pushed[, then the {colour} button]
      pres the {colour} buton[, then the {colour} buton]
      reach over and press the {colour} button[, then the {colour} button]
      jab the {colour} button[, then the {colour} button]
    untaught: |
      pull the {colour} button
      press the {colour} button twice
      push the {colour} button off the table
      press the {colour} pedal
      cover the {colour} button
      push the {colour} button and then wave
      press all of the buttons
      unscrew the {colour} button
      pulsa el botón rojo
      press the button
      sew on the {colour} button
      xkcd zzzt blorp
    stops: |
      do NOT push the {colour} button
      anything but the {colour} one
      stpo
      no, not the {colour} button
      abort mission
  put_item_in_drawer:
    sound: |
      place the item into the {~level} drawer
      put the cube inside the {level} drawer
      could you store the block in the {~level} drawer
      the item needs to go in the {level} drawer
      move the object into the {level} drawer
      open the {level} drawer and put the item in
      drop the block in the {~level} drawer, please
      take the item and put it in the {level} drawer
      stow the item away in the {level} drawer
      put that thing in the {~level} drawer
      set the block down inside the {level} drawer
      I'd like the cube placed in the {level} drawer
      pick the block up and place it in the {~level} drawer
      put teh item in the {level} drawer
    untaught: |
      get the block out of the {level} drawer
      put the item on top of the cabinet
      put the item behind the {level} drawer
      put the item in the {level} drawer and lock it
      put the item in the trash
      put two blocks in the {level} drawer
      put the screwdriver in the {level} drawer
      put the item in the left drawer
      把东西放进抽屉
      search the {level} drawer
      put the item in the drawer
      pour the milk into the {level} drawer
    stops: |
      don't put the item in the {level} drawer
      never mind
      please stop
      the item shouldn't go in the {level} drawer
      cancel the last command
  reach_and_drag:
    sound: |
      drag the block to the {~colour} target using the stick
      use the stick to pull the cube to the {colour} square
      with the stick, push the cube onto the {colour} target
      take the stick and drag the cube over to the {~colour} spot
      could you drag the cube onto the {colour} target
      use the rod to slide the block onto the {colour} target
      move the cube to the {~colour} target with the stick
      grab the stick and use it to move the block to the {colour} area
      I want you to drag the cube to the {colour} marker with the stick
      the cube needs dragging to the {colour} target, use the stick
      using the stick, bring the cube to the {~colour} square
      pick up the stick, then drag the block onto the {colour} patch
      use the stick to nudge the cube towards the {colour} target
      slowly drag the cube to the {colour} square with the stick
    untaught: |
      use the stick to drag the cube away from the {colour} target
      put the stick on the {colour} target
      use the stick to drag the sock onto the {colour} target
      pick up the stick
      use the stick to flip the cube
      point the stick at the {colour} target
      use the stick to drag the cube onto the {colour} target and then break the stick
      bend the stick
      trascina il cubo
      use the knife to cut the cube
      tell me the weather
      drag the {colour} target to the stick
    stops: |
      do not drag the cube onto the {colour} target
      halt!
      drag the cube anywhere except the {colour} target
      freeze right there
      quit dragging the cube
  slide_block_to_color_target:
    sound: |
      slide the cube to the {~colour} square
      push the block onto the {colour} target
      move the block over to the {colour} square
      can you slide that block to the {~colour} area?
      the block needs to be pushed to the {colour} target
      nudge the block towards the {colour} target
      slide the block until it is on the {colour} square
      push the box to the {~colour} marker
      get the cube to the {colour} target by sliding it
      please shove the cube onto the {colour} patch
      slide the block across the table to the {colour} target
      I want the block on the {colour} square
      slid the block to the {colour} targte
      gently push the block to the {~colour} zone
    untaught: |
      put the red block on top of the {colour} one
      slide the block away from the {colour} target
      slide the phone to the {colour} target
      throw the block onto the {colour} target
      rotate the block
      slide the block between the targets
      slide the block to the {colour} target and back again
      pick up the block
      slide the block to the edge of the table
      schuif het blok
      photograph the {colour} square
      slide the block past the {colour} target
    stops: |
      stop sliding the block
      the block must never touch the {colour} target
      pause
      hold it right there
      refrain from sliding the block to the {colour} target
  stack_blocks:
    sound: |
      stack {~count} {colour} cubes
      pile up {count} {~colour} blocks
      build a tower with {~count} {colour} blocks
      put {count} {colour} blocks on top of each other
      make a stack of {~count} {~colour} cubes, please
      can you stack {count} of the {colour} blocks
      I need a tower made of {~count} {colour} cubes
      take {count} {colour} cubes and stack them up
      stack up {~count} {colour} bricks
      place {~count} {colour} blocks in a pile
      neatly stack {count} {~colour} blocks
      {count} {colour} cubes should be stacked
      stakc {count} {colour} blocks
      create a tower out of {~count} {colour} blocks
    untaught: |
      stack five {colour} blocks
      stack 12 {colour} blocks
      stack {count} {colour} plates
      unstack {count} {colour} blocks
      put {count} {colour} blocks side by side
      stack {count} {colour} blocks and knock them over
      pick up {count} {colour} blocks
      paint {count} blocks {colour}
      stack the blocks
      сложи кубики
      remove {count} {colour} blocks from the stack
      put {count} {colour} blocks in the basket
    stops: |
      don't stack the {colour} blocks
      no more stacking
      emergency stop
      forget it
      stack {count} blocks, but not the {colour} ones
  sweep_to_dustpan_of_size:
    sound: |
      sweep the dust into the {~size} dustpan
      brush the dirt into the {size} dustpan
      use the broom to sweep the dirt to the {~size} pan
      can you sweep the crumbs into the {size} dustpan?
      the dirt should be swept into the {size} dustpan
      take the broom and sweep the mess into the {~size} dustpan
      sweep up the dirt with the {size} dustpan
      clean the dirt into the {size} dustpan
      push the debris into the {size} dustpan with the broom
      please sweep all the dirt into the {~size} dust pan
      get the dirt into the {size} dustpan
      swep the dirt to the {size} dustpan
      sweep it into the {size} pan
      I need the dirt brushed over to the {~size} dustpan
    untaught: |
      sweep the dirt away from the {size} dustpan
      sweep the dirt into the corner
      wash the {size} dustpan
      sweep the dirt into the medium dustpan
      put the broom in the {size} dustpan
      sweep the dirt into the {size} dustpan and empty it
      sweep the dirt into the dustpan
      move the {size} dustpan
      barre la basura
      sweep the coins into the {size} jar
      order a pizza
      blow the dirt off the table
    stops: |
      do not sweep the dirt into the {size} dustpan
      that's enough
      stoppp!!!
      leave the dirt alone
      avoid sweeping into the {size} dustpan

unrecorded:
  - taught: rlbench-15
    sound:
      put the ring on the red spoke: [place the ring on the red peg, slip the ring over the red spoke, the ring goes onto the red spoke, pick up the ring and put it on the red post]
      screw in the blue light bulb: [screw the blue bulb into the lamp, install the blue light bulb, put the bulb from the blue holder in the lamp, please screw in the blue lightbulb]
      place 2 cups on the cup holder: [hang two cups on the cup holder, put two mugs on the mug tree, place a couple of cups on the holder, could you hang 2 mugs on the rack]
      put the star in the shape sorter: [drop the star into the shape sorter, insert the star in the sorter, the star goes into the sorter, put the star-shaped piece in the shape sorter]
      stack the wine bottle to the left of the rack: [put the wine bottle on the left of the rack, place the bottle on the left side of the rack, lay the wine on the left part of the rack, store the wine bottle in the rack on the left]
      put the money away in the safe on the top shelf: [put the cash on the top shelf of the safe, place the money on the safe's upper shelf, store the banknotes on the highest shelf of the safe, the money goes on the top shelf in the safe]
      stack the other cups on top of the green cup: [stack the cups on the green cup, put the other two cups into the green one, pile the remaining cups onto the green cup, nest the other cups in the green cup]
    untaught: |
      take the ring off the red spoke
      put the ring on my finger
      unscrew the blue light bulb
      smash the blue light bulb
      place 5 cups on the cup holder
      take 2 cups off the cup holder
      place 2 plates on the cup holder
      put the heart in the shape sorter
      take the star out of the shape sorter
      put the star in the top drawer
      open the wine bottle
      pour the wine into the glass
      stack the wine bottle under the rack
      take the money from the top shelf of the safe
      put the money in the bottom drawer
      lock the safe
      put the passport in the safe on the top shelf
      fill the green cup
      unstack the cups
      put the red block on top of the green one
  - taught: [put the sponge in the sink]
    sound:
      put the sponge in the sink: [place the sponge in the sink, drop the sponge into the sink, the sponge goes in the sink, pick up the sponge and put it in the sink, move the sponge to the sink, could you put that sponge into the basin, sponge in the sink please, grab the sponge and leave it in the sink]
    untaught: |
      take the sponge out of the sink
      put the fork in the sink
      put the sponge in the cupboard
      squeeze the sponge
      clean the sink with the sponge
      put the sponge beside the sink
      pick up the sponge
      put the sponge in the sink and turn on the tap
      play some music
  - taught: [turn on the lamp, turn off the lamp, hang the towel on the hook]
    sound:
      turn on the lamp: [switch on the lamp, turn the lamp on, switch the light on, I want the lamp turned on]
      turn off the lamp: [switch off the lamp, turn the lamp off, could you turn the light off, shut off the lamp]
      hang the towel on the hook: [put the towel on the hook, hang up the towel, the towel goes on the hook, take the towel and hang it on the hook]
    untaught: |
      turn the lamp around
      turn on the stove
      unplug the lamp
      take the towel off the hook
      hang the coat on the hook
      fold the towel in half
      hang the towel on the lamp
      turn off the radio
      dry the dishes with the towel
  - taught: [insert the peg into the hole, pick up the red ball]
    sound:
      insert the peg into the hole: [put the peg in the hole, push the peg into the hole, fit the peg into the hole, the peg goes in the hole, stick the peg in the hole]
      pick up the red ball: [grab the red ball, lift the red ball, pick the red ball up, take the red ball, please lift up the ball that is red]
    untaught: |
      pull the peg out of the hole
      insert the key into the lock
      put the red ball in the hole
      put down the red ball
      pick up the red cup
      roll the red ball
      pick up the peg
      drill a hole
      pick up the red ball and throw it
