# Model-written wordings to tune on. The published figures come from test.yaml.
#
# {colour}, {level}, {count} and {size} stand for the word in the scene's own sentence, and
# {~colour} and so on for one of its `other_words`. A part in brackets is said once for each
# further colour. A wording in capitals has those words in capitals too.
other_words:
  red: [fire engine red, crimson, vivid red]
  maroon: [wine red, blood red, dark-red]
  lime: [light green, fluorescent green, electric green]
  green: [deep green, emerald, leaf green]
  blue: [cobalt, vivid blue, primary blue]
  navy: [deep blue, very dark blue, indigo]
  yellow: [lemon, sunny yellow, golden]
  cyan: [aquamarine, bright turquoise, pale blue]
  magenta: [pink, neon pink, pinkish purple]
  silver: [silvery, whitish grey, light-grey]
  gray: [greyish, mid-grey, slate grey]
  orange: [amber, orangey, pumpkin]
  olive: [khaki, mustard, olive drab]
  purple: [eggplant, dark magenta, grape]
  teal: [greenish blue, petrol, turquoise]
  azure: [light blue, ocean blue, cornflower blue]
  violet: [purple, bluish purple, vivid purple]
  rose: [pink, raspberry, reddish pink]
  black: [charcoal, coal black, blackish]
  white: [ivory, bright white, whitish]
  pink: [hot pink, purple, pinkish]
  top: [upper, highest, high, very top]
  middle: [mid, centre, center, in-between]
  bottom: [lower, lowest, low, very bottom]
  tall: [tallest, large, high, bigger, long]
  short: [shortest, little, low, smaller]
  "2": [two, a pair of, a couple of]
  "3": [three]
  "4": [four]

wordings:
  close_jar:
    - Please close the {~colour} jar!
    - pop the lid on the {colour} jar
    - screw the cap on the {~colour} bottle
    - the {colour} jar has to be sealed
    - I want you to shut the {~colour} tub
    - put the top back on the {colour} jar
    - lid the {~colour} jar
    - can you please screw the {colour} jar shut
    - cover the {~colour} jar
    - attach the lid to the {colour} container
    - close the {~colour} one
    - stick the lid on the jar, the {colour} one
    - ok, now seal the {~colour} jar if you can
    - set the cover onto the {colour} vessel and twist it
    - make sure the {colour} jar is closed
    - secure the {~colour} jar with its lid
  open_drawer:
    - Pull open the {~level} drawer!
    - open {level} drawer
    - I want the {level} drawer pulled out
    - can you slide the {~level} drawer out
    - pull the {~level} handle
    - take hold of the {level} knob and pull it out
    - the {~level} drawer, please open it
    - be so kind as to open the {level} drawer
    - open the drawer on the {level}
    - extend the {~level} drawer
    - open the {~level} drawer of the chest
    - ease the {level} drawer open
    - time to open the {~level} drawer
    - open the {level} one all the way
    - robot, the {~level} drawer needs opening
    - make sure the {level} drawer is open
  push_buttons:
    - Press the {~colour} button[ and then the {~colour} button]!
    - hit {colour}[, then {colour}]
    - smack the {colour} button[, next the {colour} button]
    - can you tap the {~colour} one[ and the {~colour} one]
    - I want the {colour} button pressed[, then the {colour}]
    - push on the {~colour} key[, then the {~colour} key]
    - trigger the {colour} switch[, and afterwards the {colour} switch]
    - please click {~colour}[ and then {~colour}]
    - bop the {colour} button[ before the {colour} button]
    - start by pressing the {~colour} button[, then move on to the {~colour} one]
    - the {colour} one, press it[, then the {colour} one]
    - mash the {colour} button[ then the {colour} button] now
    - press down the {~colour} knob[, and finally the {~colour} knob]
    - be so kind as to push the {colour} button[, then the {colour} button]
    - operate the {~colour} button[ followed by the {~colour} button]
    - select the {colour} button[, then the {colour} button]
  put_item_in_drawer:
    - Place the cube in the {~level} drawer!
    - put it in the {level} drawer
    - I want the block stored in the {~level} drawer
    - pop the thing into the {level} drawer
    - the item belongs in the {~level} drawer
    - in the {level} drawer, place the object
    - can you pack the box into the {~level} drawer
    - open the {~level} drawer, then put the cube in it
    - hide the block in the {level} drawer
    - grab the item and leave it inside the {~level} drawer
    - load the brick into the {level} drawer
    - put away the object, {level} drawer
    - lay the cube in the {~level} drawer of the chest
    - make sure the item ends up in the {level} drawer
    - insert the block into the {~level} drawer
    - keep the item in the {level} drawer
  reach_and_drag:
    - Drag the block onto the {~colour} square with the stick!
    - use the pole to push the cube to the {colour} spot
    - I want the cube pulled to the {~colour} target with the stick
    - with the rod, drag the box to {colour}
    - can you use the stick to slide the cube to the {~colour} area
    - get the stick and sweep the cube onto the {colour} square
    - drag the cube to the {~colour} mark
    - use that stick and bring the block over to the {colour} tile
    - pull the cube onto the {~colour} patch
    - lift the stick and poke the cube to the {colour} target
    - the {colour} target is where the cube goes, use the stick
    - use the baton to move the brick to the {~colour} region
    - please drag the block to the {colour} destination using the tool
    - herd the cube to the {~colour} square with the stick
    - hold the stick and draw the cube to the {colour} marker
    - use the stick to drag the gray cube onto the {colour} target
  slide_block_to_color_target:
    - Slide the cube onto the {~colour} target!
    - push the block to the {colour} spot
    - I want the cube pushed onto the {~colour} square
    - can you nudge the box to the {colour} region
    - move the block onto the {~colour} patch
    - to the {colour} target, push the block
    - slide it over to {~colour}
    - make the block sit on the {colour} square
    - shunt the cube to the {~colour} area
    - push the brick over to the {colour} mat
    - please slide the cube so that it is on the {~colour} mark
    - the {colour} square is where the block goes
    - send the block to the {~colour} target
    - skid the block to the {colour} destination
    - push the red cube to the {colour} square
    - knock the block onto the {colour} tile
  stack_blocks:
    - Stack up {~count} {~colour} cubes!
    - pile {count} {colour} blocks on each other
    - I want a tower of {~count} {~colour} bricks
    - can you make a stack with {count} {colour} cubes
    - put {~count} {~colour} blocks in a stack
    - create a pile of {~count} {colour} boxes
    - using the {~colour} cubes, build a stack of {count}
    - stack the {colour} blocks {count} high
    - form a pillar of {~count} {~colour} blocks
    - layer {count} {colour} cubes
    - please stack {~count} cubes, the {~colour} ones
    - get {count} {colour} blocks into a tower
    - set {~count} {~colour} bricks atop one another
    - build a stack of {~count} {colour} pieces
    - I need {count} {~colour} cubes piled up
    - balance {~count} {colour} blocks on top of each other
  sweep_to_dustpan_of_size:
    - Sweep the dust into the {~size} dustpan!
    - brush the crumbs to the {size} dustpan
    - I want the mess swept into the {~size} pan
    - can you sweep up into the {size} dustpan
    - with the broom, push the dirt to the {~size} dustpan
    - the {size} dustpan is where the dirt goes
    - sweep the litter into the {~size} tray
    - gather the dirt into the {size} pan
    - use the brush to clean the bits into the {~size} dustpan
    - please sweep the garbage to the {size} one
    - move the dirt into the {~size} dustpan
    - pick up the broom and sweep the particles into the {size} dustpan
    - sweep to the {~size} dustpan
    - clean up the table using the {size} dust pan
    - get the sand into the {~size} dustpan
    - scrape the dirt into the {size} shovel

untaught:
  close_jar:
    - pick up the apple
    - take the lid off the {colour} jar
    - fill the {colour} jar
    - lift the {colour} jar
    - close the laptop
    - smash the {colour} jar
    - open the {colour} container
    - rotate the {colour} jar
    - leave the {colour} jar open
    - how are you today
    - put the cup on the saucer
    - screw in the light bulb
  open_drawer:
    - push the {level} drawer shut
    - open the microwave
    - open the box
    - paint the {level} drawer
    - remove the handle
    - open the right drawer
    - open the second door
    - knock on the {level} drawer
    - halt
    - dance
    - pull the rope
    - slide the {level} drawer closed
  push_buttons:
    - don't push the {colour} button
    - pull the {colour} lever
    - twist the {colour} button
    - press the shirt
    - move the {colour} button to the left
    - push the cart
    - point at the {colour} button
    - push every button but the {colour} one
    - call my mother
    - switch off the light
    - release the {colour} button
    - lorem ipsum dolor
  put_item_in_drawer:
    - remove the block from the {level} drawer
    - put the item on the floor
    - put the banana in the {level} drawer
    - put the block in the oven
    - fetch the scissors from the {level} drawer
    - put the shoes in the box
    - drop the item
    - clean the {level} drawer
    - put the money in the safe
    - stay where you are
    - weigh the item
    - put the block under the cabinet
  reach_and_drag:
    - snap the stick in half
    - use the spoon to scoop the beans
    - wave the stick
    - drag the file to the folder
    - keep the cube away from the {colour} target
    - put the stick in the vase
    - use the stick to hit the drum
    - drag the cube off the {colour} target
    - write your name
    - feed the cat
    - abort
    - measure the cube
  slide_block_to_color_target:
    - roll the ball to the {colour} target
    - crush the block
    - slide the block to the left
    - turn the block upside down
    - throw the block at the wall
    - erase the {colour} square
    - slide the note under the door
    - squeeze the lime
    - move the block without touching the {colour} square
    - play chess
    - give me the block
    - look at the {colour} target
  stack_blocks:
    - topple the {colour} blocks
    - stack the cups
    - line up {count} {colour} blocks
    - stack 7 {colour} blocks
    - take the tower apart
    - put the {colour} blocks in the bag
    - shuffle the cards
    - build a bridge out of {colour} blocks
    - stack the chairs
    - hide the blocks
    - thank you
    - separate the {colour} cubes
  sweep_to_dustpan_of_size:
    - dump the {size} dustpan
    - scrub the pan
    - sweep the dirt off the table
    - put the broom away
    - spill the dirt
    - fry an egg in the {size} pan
    - brush the dog
    - stop sweeping
    - clean the window
    - lift the {size} dustpan
    - iron the trousers
    - sweep the dirt out of the {size} dustpan
