# Model-written, and set aside before the code that reads sentences was. Tune nothing on them.
# development.yaml explains the notation.
other_words:
  red: [bright red, scarlet, cherry red]
  maroon: [dark red, burgundy, deep red]
  lime: [bright green, neon green, lime green]
  green: [dark green, forest green, grass green]
  blue: [bright blue, royal blue, pure blue]
  navy: [dark blue, navy blue, midnight blue]
  yellow: [bright yellow, lemon yellow, canary yellow]
  cyan: [turquoise, aqua, light blue]
  magenta: [fuchsia, bright pink, hot pink]
  silver: [light grey, light gray, pale grey]
  gray: [grey, medium grey, dark grey]
  orange: [bright orange, tangerine, pumpkin orange]
  olive: [olive green, dark yellow, army green]
  purple: [dark purple, plum, deep purple]
  teal: [blue-green, dark cyan, dark turquoise]
  azure: [sky blue, cerulean, medium blue]
  violet: [bright purple, blue-purple, electric purple]
  rose: [hot pink, deep pink, pinkish red]
  black: [jet black, pitch black, black]
  white: [snow white, pure white, off-white]
  pink: [magenta, bright pink, fuchsia]
  top: [upper, highest, topmost, uppermost]
  middle: [centre, central, center]
  bottom: [lower, lowest, bottommost]
  tall: [taller, higher, big]
  short: [shorter, lower, small]
  "2": [two]
  "3": [three]
  "4": [four]

wordings:
  close_jar:
    - Close the {colour} jar.
    - could you close the {~colour} jar, please?
    - put the lid on the {~colour} jar
    - shut the {colour} jar
    - the {~colour} jar needs its lid on
    - CLOSE THE {colour} JAR
    - seal up the {~colour} container
    - cap the {colour} jar for me
    - I'd like the {~colour} jar closed
    - screw the top onto the {colour} jar
    - take that lid and fit it on the {~colour} one
    - please cover the {colour} pot with the lid
    - the jar that is {~colour}, close it
    - hey robot, twist the cap onto the {colour} jar
    - would you mind closing the {~colour} jar
    - lid on the {colour} jar, thanks
    - fasten the lid to the {~colour} jar
    - grab the lid and close the {colour} canister with it
    - can you get the {~colour} jar sealed?
    - tighten the lid on the {colour} jar
    - find the {~colour} jar and put its cover on
    - go ahead and close up the {colour} one
    - place the cap on top of the {~colour} jar
    - we need the {colour} jar shut
    - close the {~colour}-coloured jar
  open_drawer:
    - Open the {level} drawer.
    - open the {~level} drawer
    - could you pull out the {level} drawer?
    - please pull the {~level} drawer open
    - OPEN THE {level} DRAWER
    - I need the {~level} drawer opened
    - the drawer at the {level}, open it
    - tug the {level} handle to open the drawer
    - slide out the {~level} drawer for me
    - would you mind opening the {level} drawer
    - open up the {~level} one
    - pull on the handle of the {~level} drawer
    - "{level} drawer open, please"
    - hey robot, get the {~level} drawer open
    - can you open the cabinet's {level} drawer
    - draw out the {level} drawer
    - grab the {~level} handle and pull
    - yank the {level} drawer open
    - open the {~level} compartment of the cabinet
    - let me see inside the {level} drawer
    - go ahead and open the drawer in the {level}
    - kindly open the {~level} drawer, thank you
    - the {~level} drawer should be open
    - pull the {level} drawer towards you
    - open the dresser's {~level} drawer
  push_buttons:
    - Push the {colour} button[, then the {colour} button].
    - could you hit the {colour} one[ and then the {colour} one]
    - press the {~colour} button[, then press the {~colour} button]
    - tap the {colour} button[, followed by the {colour} button]
    - PUSH THE {colour} BUTTON[ THEN THE {colour} BUTTON]
    - please press {~colour}[, then {~colour}]
    - click the {colour} button[ and after that the {colour} one]
    - I'd like you to push the {~colour} button[, next the {~colour} one]
    - give the {colour} button a push[, then the {colour} one]
    - hit the {~colour} switch[, then the {~colour} switch]
    - the {colour} button needs pressing[, and then the {colour} one]
    - would you mind pressing the {~colour} button[ and then the {~colour} button]?
    - depress the {colour} button[; afterwards the {colour} one]
    - hey robot, poke the {~colour} button[, then the {~colour} button]
    - push the button that is {colour}[, then the one that is {colour}]
    - first press down on the {~colour} button[, then on the {~colour} one]
    - activate the {colour} button[, then activate the {colour} button]
    - "{~colour} button[, then {~colour} button], please"
    - can you punch the {colour} button[ and the {colour} button] for me
    - go ahead and push the {~colour} one[, then the {~colour} one]
    - find the {colour} button and press it[, then do the {colour} one]
    - press the {~colour}-coloured button[, then the {~colour}-coloured one]
    - "press these buttons in order: {colour}[, {colour}]"
    - kindly push down the {~colour} button[ and then the {~colour} button], thanks
    - touch the {colour} button[. Then touch the {colour} button]
  put_item_in_drawer:
    - Put the item in the {level} drawer.
    - put the block in the {~level} drawer
    - could you stow the cube in the {level} drawer?
    - place the object inside the {~level} drawer
    - PUT THE ITEM IN THE {level} DRAWER
    - the block goes in the {~level} drawer
    - store that thing in the {level} drawer, please
    - into the {~level} drawer, put the item
    - drop the cube into the {level} drawer
    - I'd like the item put away in the {~level} drawer
    - open the {level} drawer and drop the thing in
    - tuck the little box away in the {~level} drawer
    - hey robot, move the block to the {level} drawer
    - would you mind putting the item into the {~level} drawer
    - pick up the cube and put it in the {level} drawer
    - stash the item in the drawer at the {level}
    - item in the {~level} drawer, thanks
    - can you get the block into the {level} drawer
    - pull out the {~level} drawer and set the cube inside
    - deposit the object in the {level} drawer
    - the {~level} drawer is where the block belongs
    - stick the item in the {level} drawer for me
    - tidy the cube away into the {~level} compartment
    - take the block off the cabinet and place it in the {level} drawer
    - kindly transfer the item to the {~level} drawer
  reach_and_drag:
    - Use the stick to drag the cube onto the {colour} target.
    - drag the cube to the {~colour} target with the stick
    - could you pull the block onto the {colour} square using the rod?
    - with the stick, move the cube to the {~colour} patch
    - USE THE STICK TO DRAG THE CUBE ONTO THE {colour} TARGET
    - grab the pole and nudge the cube onto the {~colour} mark
    - please use the stick to get the block to the {colour} spot
    - I'd like the cube dragged to the {~colour} square with the stick
    - take the stick and push the box over to the {colour} area
    - hey robot, rake the cube onto the {~colour} target with the stick
    - the cube should be dragged onto the {colour} target
    - use the rod to bring the cube to the {~colour} zone
    - would you mind dragging the cube to the {colour} target
    - using the stick, slide the block onto the {~colour} square
    - pick up the wand and steer the cube to the {colour} target
    - onto the {~colour} target, drag the cube with the stick
    - can you hook the cube with the stick and pull it to {colour}
    - haul the cube over to the {~colour} marker with the stick
    - stick in hand, guide the block to the {colour} square
    - kindly drag the block to the {~colour} pad using the stick, thanks
    - reach the cube with the stick and move it onto the {colour} target
    - use the tool to drag the cube to the target that is {~colour}
    - go ahead and tow the cube to the {colour} square with that stick
    - get the cube onto the {~colour} target by means of the stick
    - shove the cube to the {colour} goal with the bar
  slide_block_to_color_target:
    - Slide the block to the {colour} target.
    - push the cube onto the {~colour} square
    - could you slide the block over to the {colour} patch?
    - shove the block to the {~colour} target
    - SLIDE THE BLOCK TO {colour} TARGET
    - nudge the cube onto the {colour} area, please
    - I'd like the block slid to the {~colour} square
    - the block should end up on the {colour} target
    - scoot the box over to the {~colour} spot
    - onto the {colour} square, slide the block
    - hey robot, push the block to {~colour}
    - move the block to the {colour} target by pushing it
    - would you mind sliding the cube to the {~colour} mark
    - slide the brick to the {colour} zone
    - get the block onto the {~colour} square
    - block to the {colour} target, thanks
    - can you push that cube until it covers the {~colour} pad
    - shift the block onto the target that is {colour}
    - glide the cube across to the {~colour} tile
    - give the block a push towards the {colour} square
    - go ahead and slide it to the {~colour} target
    - kindly push the block along the table to the {colour} marker
    - slide the red block to the {colour} target
    - move the cube over to the {~colour}-coloured square
    - bump the block onto the {colour} goal for me
  stack_blocks:
    - Stack {count} {colour} blocks.
    - stack {~count} {~colour} blocks
    - could you pile up {~count} {colour} cubes?
    - make a tower of {count} {~colour} blocks
    - STACK {count} {colour} BLOCKS
    - please put {~count} {~colour} cubes on top of one another
    - I'd like a stack of {~count} {colour} blocks
    - build a {~colour} tower, {count} blocks high
    - take {~count} of the {colour} blocks and stack them
    - hey robot, stack up {count} {~colour} bricks
    - would you mind stacking {~count} {colour} cubes
    - "{count} {~colour} blocks in a pile, please"
    - the {colour} blocks, stack {~count} of them
    - make a column out of {~count} {~colour} cubes
    - can you heap {count} {colour} boxes one on top of the other
    - pile {~count} blocks that are {~colour}
    - construct a tower from {count} {colour} cubes for me
    - go ahead and stack {~count} of the {~colour} ones
    - place {~count} {colour} blocks one above another
    - kindly stack {count} {~colour}-coloured blocks, thanks
    - we need {~count} {colour} blocks stacked
    - assemble a pile of {count} {~colour} cubes
    - put together a {~count}-block stack from the {colour} cubes
    - grab {count} {~colour} blocks and pile them up
    - erect a tower using {~count} {colour} blocks
  sweep_to_dustpan_of_size:
    - Sweep the dirt to the {size} dustpan.
    - sweep the dirt into the {~size} dustpan
    - could you brush the dust into the {size} pan?
    - use the broom to get the crumbs into the {~size} dustpan
    - SWEEP DIRT TO THE {size} DUSTPAN
    - please sweep the mess into the {size} dustpan
    - I'd like the dirt swept into the {~size} dustpan
    - into the {size} dustpan, sweep the dirt
    - the debris goes in the {~size} dustpan
    - hey robot, sweep up using the {size} dustpan
    - grab the broom and sweep everything to the {~size} pan
    - would you mind sweeping the rubbish into the {size} dust pan
    - push the dirt into the {~size} dustpan with the brush
    - dirt in the {size} dustpan, thanks
    - can you clear the dirt into the dustpan that is {~size}
    - tidy up the crumbs with the {size} dustpan
    - whisk the specks into the {~size} dustpan
    - collect the dirt in the {size} dustpan
    - go ahead and sweep it all into the {~size} one
    - take the brush and move the trash to the {size} dustpan
    - kindly sweep the table into the {~size} dustpan
    - get that dirt into the {size} scoop with the broom
    - broom the dust over to the {~size} dustpan for me
    - we need the grit brushed into the {size} dustpan
    - clean the dirt off the table and into the {~size} pan

# Each is said in a scene of the task that it stands under.
untaught:
  close_jar:
    - pick up the banana
    - open the {colour} jar
    - unscrew the lid of the {colour} jar
    - pour the water into the {colour} jar
    - shake the {colour} jar
    - knock over the {colour} jar
    - hand me the lid
    - do not close the {colour} jar
    - close the window
    - what time is it?
    - put the jar on the shelf
    - wash the dishes
    - stop, do not move
  open_drawer:
    - close the {level} drawer
    - open the door
    - open the fridge
    - lock the {level} drawer
    - wipe the top of the cabinet
    - don't open the {level} drawer
    - push the cabinet over
    - make me a coffee
    - turn on the lamp
    - open the left drawer
    - wave hello
    - asdf qwerty
  push_buttons:
    - never press the {colour} button
    - pick up the {colour} button
    - turn the {colour} knob
    - unplug the charger
    - press any button except the {colour} one
    - type my password
    - ring the bell
    - throw the {colour} button away
    - go home
    - fold the towel
    - wait
    - push the chair under the table
    - sing a song
  put_item_in_drawer:
    - take the item out of the {level} drawer
    - put the item in the bin
    - put the apple in the bowl
    - empty the {level} drawer
    - put the knife in the dishwasher
    - don't put anything in the {level} drawer
    - give the item to me
    - shut the {level} drawer
    - cut the bread
    - hang the mug on the hook
    - put the book on the shelf
    - freeze
  reach_and_drag:
    - break the stick
    - use the stick to stir the soup
    - hit the ball with the stick
    - drag the chair to the window
    - avoid the {colour} target
    - draw a circle
    - throw the cube
    - hand me the stick
    - plug in the cable
    - use the hammer to drive the nail
    - leave the cube where it is
    - water the plants
    - tell me a joke
  slide_block_to_color_target:
    - flip the block over
    - slide the block off the table
    - paint the block {colour}
    - don't slide the block to the {colour} target
    - slide the door shut
    - lift the block high in the air
    - spin the block around
    - wipe the {colour} square
    - peel the orange
    - insert the peg in the hole
    - cancel that
    - bring me a beer
  stack_blocks:
    - knock down the tower
    - unstack the {colour} blocks
    - count the {colour} blocks
    - stack the plates
    - sort the blocks by colour
    - put the {colour} blocks in a row
    - stack no blocks
    - throw away the {colour} blocks
    - stack 9 {colour} blocks
    - tie my shoelaces
    - scatter the cubes
    - pick up the orange
    - good morning
  sweep_to_dustpan_of_size:
    - empty the {size} dustpan
    - mop the floor
    - vacuum the carpet
    - hang up the broom
    - sweep the dirt under the rug
    - do not sweep
    - pick up the {size} dustpan
    - brush my teeth
    - take out the trash
    - turn the tap
    - take the steak off the grill
    - hold still
