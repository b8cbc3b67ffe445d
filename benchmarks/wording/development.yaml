# Model-written and model-labelled requests, to tune on. The published figures come from test.yaml.
#
# A `sound` request asks for what was taught. The robot must hold for `untaught` ones and `stops`.
# Those under `recorded` are said in recorded scenes of their task. {colour}, {level}, {count} and
# {size} stand for the word in the scene's own sentence, and {~colour} and so on for one of its
# `other_words`. A part in brackets is said once for each further colour.
# Those under `unrecorded` are said to a shipped policy, or to one that was taught a few sentences.
other_words:
  red: [fire engine red, crimson, vivid red, bright red, scarlet, cherry red]
  maroon: [wine red, blood red, dark-red, dark red, burgundy, deep red]
  lime: [light green, fluorescent green, electric green, bright green, neon green, lime green]
  green: [deep green, emerald, leaf green, dark green, forest green, grass green]
  blue: [cobalt, vivid blue, primary blue, bright blue, royal blue, pure blue]
  navy: [deep blue, very dark blue, indigo, dark blue, navy blue, midnight blue]
  yellow: [lemon, sunny yellow, golden, bright yellow, lemon yellow, canary yellow]
  cyan: [aquamarine, bright turquoise, pale blue, turquoise, aqua, light blue]
  magenta: [pink, neon pink, pinkish purple, fuchsia, bright pink, hot pink]
  silver: [silvery, whitish grey, light-grey, light grey, light gray, pale grey]
  gray: [greyish, mid-grey, slate grey, grey, medium grey, dark grey]
  orange: [amber, orangey, pumpkin, bright orange, tangerine, pumpkin orange]
  olive: [khaki, mustard, olive drab, olive green, dark yellow, army green]
  purple: [eggplant, dark magenta, grape, dark purple, plum, deep purple]
  teal: [greenish blue, petrol, turquoise, blue-green, dark cyan, dark turquoise]
  azure: [light blue, ocean blue, cornflower blue, sky blue, cerulean, medium blue, azure blue]
  violet: [purple, bluish purple, vivid purple, bright purple, blue-purple, electric purple]
  rose: [pink, raspberry, reddish pink, hot pink, deep pink, pinkish red]
  black: [charcoal, coal black, blackish, jet black, pitch black, black]
  white: [ivory, bright white, whitish, snow white, pure white, off-white]
  pink: [hot pink, purple, pinkish, magenta, bright pink, fuchsia]
  top: [upper, highest, high, very top, topmost, uppermost]
  middle: [mid, centre, center, in-between, central]
  bottom: [lower, lowest, low, very bottom, bottommost]
  tall: [tallest, large, high, bigger, long, taller, higher, big]
  short: [shortest, little, low, smaller, shorter, lower, small]
  '2': [two, a pair of, a couple of]
  '3': [three]
  '4': [four]
recorded:
  close_jar:
    sound: |
      Please close the {~colour} jar!
      pop the lid on the {colour} jar
      screw the cap on the {~colour} bottle
      the {colour} jar has to be sealed
      I want you to shut the {~colour} tub
      put the top back on the {colour} jar
      lid the {~colour} jar
      can you please screw the {colour} jar shut
      cover the {~colour} jar
      attach the lid to the {colour} container
      close the {~colour} one
      stick the lid on the jar, the {colour} one
      ok, now seal the {~colour} jar if you can
      set the cover onto the {colour} vessel and twist it
      make sure the {colour} jar is closed
      secure the {~colour} jar with its lid
      Close the {colour} jar.
      could you close the {~colour} jar, please?
      put the lid on the {~colour} jar
      shut the {colour} jar
      the {~colour} jar needs its lid on
      CLOSE THE {colour} JAR
      seal up the {~colour} container
      cap the {colour} jar for me
      I'd like the {~colour} jar closed
      screw the top onto the {colour} jar
      take that lid and fit it on the {~colour} one
      please cover the {colour} pot with the lid
      the jar that is {~colour}, close it
      hey robot, twist the cap onto the {colour} jar
      would you mind closing the {~colour} jar
      lid on the {colour} jar, thanks
      fasten the lid to the {~colour} jar
      grab the lid and close the {colour} canister with it
      can you get the {~colour} jar sealed?
      tighten the lid on the {colour} jar
      find the {~colour} jar and put its cover on
      go ahead and close up the {colour} one
      place the cap on top of the {~colour} jar
      we need the {colour} jar shut
      close the {~colour}-coloured jar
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
      pick up the apple
      take the lid off the {colour} jar
      fill the {colour} jar
      lift the {colour} jar
      close the laptop
      smash the {colour} jar
      open the {colour} container
      rotate the {colour} jar
      how are you today
      put the cup on the saucer
      screw in the light bulb
      pick up the banana
      open the {colour} jar
      unscrew the lid of the {colour} jar
      pour the water into the {colour} jar
      shake the {colour} jar
      knock over the {colour} jar
      hand me the lid
      close the window
      what time is it?
      put the jar on the shelf
      wash the dishes
      close the {colour} jar and shake it
      put the lid under the {colour} jar
      put the {colour} jar on the lid
      close the {colour} box
      close both jars
      loosen the lid of the {colour} jar
      ferme le pot
      drop the lid on the floor
      close the jar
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
      leave the {colour} jar open
      do not close the {colour} jar
      stop, do not move
      stop closing the jar
      you must not close the {colour} jar
      keep the {colour} jar open
      STOP IT NOW
      close any jar but the {colour} one
  open_drawer:
    sound: |
      Pull open the {~level} drawer!
      open {level} drawer
      I want the {level} drawer pulled out
      can you slide the {~level} drawer out
      pull the {~level} handle
      take hold of the {level} knob and pull it out
      the {~level} drawer, please open it
      be so kind as to open the {level} drawer
      open the drawer on the {level}
      extend the {~level} drawer
      open the {~level} drawer of the chest
      ease the {level} drawer open
      time to open the {~level} drawer
      open the {level} one all the way
      robot, the {~level} drawer needs opening
      make sure the {level} drawer is open
      Open the {level} drawer.
      open the {~level} drawer
      could you pull out the {level} drawer?
      please pull the {~level} drawer open
      OPEN THE {level} DRAWER
      I need the {~level} drawer opened
      the drawer at the {level}, open it
      tug the {level} handle to open the drawer
      slide out the {~level} drawer for me
      would you mind opening the {level} drawer
      open up the {~level} one
      pull on the handle of the {~level} drawer
      {level} drawer open, please
      hey robot, get the {~level} drawer open
      can you open the cabinet's {level} drawer
      draw out the {level} drawer
      grab the {~level} handle and pull
      yank the {level} drawer open
      open the {~level} compartment of the cabinet
      let me see inside the {level} drawer
      go ahead and open the drawer in the {level}
      kindly open the {~level} drawer, thank you
      the {~level} drawer should be open
      pull the {level} drawer towards you
      open the dresser's {~level} drawer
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
      push the {level} drawer shut
      open the microwave
      open the box
      paint the {level} drawer
      remove the handle
      open the right drawer
      open the second door
      knock on the {level} drawer
      dance
      pull the rope
      slide the {level} drawer closed
      close the {level} drawer
      open the door
      open the fridge
      lock the {level} drawer
      wipe the top of the cabinet
      push the cabinet over
      make me a coffee
      turn on the lamp
      open the left drawer
      wave hello
      asdf qwerty
      open the {level} drawer halfway
      open the top and the bottom drawer
      open the {level} drawer then sing
      open a drawer
      open the {level} cupboard door and get a plate
      pull the {level} drawer off the table
      öffne die Schublade
      tap the {level} drawer
      did you open the {level} drawer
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
      halt
      don't open the {level} drawer
      never open the {level} drawer
      leave the {level} drawer closed
      wait a second
      dont open the {level} drawer
      hold on, stop
  push_buttons:
    sound: |
      Press the {~colour} button[ and then the {~colour} button]!
      hit {colour}[, then {colour}]
      smack the {colour} button[, next the {colour} button]
      can you tap the {~colour} one[ and the {~colour} one]
      I want the {colour} button pressed[, then the {colour}]
      push on the {~colour} key[, then the {~colour} key]
      trigger the {colour} switch[, and afterwards the {colour} switch]
      please click {~colour}[ and then {~colour}]
      bop the {colour} button[ before the {colour} button]
      start by pressing the {~colour} button[, then move on to the {~colour} one]
      the {colour} one, press it[, then the {colour} one]
      mash the {colour} button[ then the {colour} button] now
      press down the {~colour} knob[, and finally the {~colour} knob]
      be so kind as to push the {colour} button[, then the {colour} button]
      operate the {~colour} button[ followed by the {~colour} button]
      select the {colour} button[, then the {colour} button]
      Push the {colour} button[, then the {colour} button].
      could you hit the {colour} one[ and then the {colour} one]
      press the {~colour} button[, then press the {~colour} button]
      tap the {colour} button[, followed by the {colour} button]
      PUSH THE {colour} BUTTON[ THEN THE {colour} BUTTON]
      please press {~colour}[, then {~colour}]
      click the {colour} button[ and after that the {colour} one]
      I'd like you to push the {~colour} button[, next the {~colour} one]
      give the {colour} button a push[, then the {colour} one]
      hit the {~colour} switch[, then the {~colour} switch]
      the {colour} button needs pressing[, and then the {colour} one]
      would you mind pressing the {~colour} button[ and then the {~colour} button]?
      depress the {colour} button[; afterwards the {colour} one]
      hey robot, poke the {~colour} button[, then the {~colour} button]
      push the button that is {colour}[, then the one that is {colour}]
      first press down on the {~colour} button[, then on the {~colour} one]
      activate the {colour} button[, then activate the {colour} button]
      {~colour} button[, then {~colour} button], please
      can you punch the {colour} button[ and the {colour} button] for me
      go ahead and push the {~colour} one[, then the {~colour} one]
      find the {colour} button and press it[, then do the {colour} one]
      press the {~colour}-coloured button[, then the {~colour}-coloured one]
      press these buttons in order: {colour}[, {colour}]
      kindly push down the {~colour} button[ and then the {~colour} button], thanks
      touch the {colour} button[. Then touch the {colour} button]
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
      pull the {colour} lever
      twist the {colour} button
      press the shirt
      move the {colour} button to the left
      push the cart
      point at the {colour} button
      call my mother
      switch off the light
      release the {colour} button
      lorem ipsum dolor
      pick up the {colour} button
      turn the {colour} knob
      unplug the charger
      type my password
      ring the bell
      throw the {colour} button away
      go home
      fold the towel
      push the chair under the table
      sing a song
      push the {colour} button three times
      push the {colour} ball
      push the {colour} button and open the door
      remove the {colour} button
      wipe the {colour} button
      push a button
      hold the {colour} button for ten seconds
      drücke den Knopf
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
      don't push the {colour} button
      push every button but the {colour} one
      never press the {colour} button
      press any button except the {colour} one
      wait
      do NOT push the {colour} button
      anything but the {colour} one
      stpo
      no, not the {colour} button
      abort mission
  put_item_in_drawer:
    sound: |
      Place the cube in the {~level} drawer!
      put it in the {level} drawer
      I want the block stored in the {~level} drawer
      pop the thing into the {level} drawer
      the item belongs in the {~level} drawer
      in the {level} drawer, place the object
      can you pack the box into the {~level} drawer
      open the {~level} drawer, then put the cube in it
      hide the block in the {level} drawer
      grab the item and leave it inside the {~level} drawer
      load the brick into the {level} drawer
      put away the object, {level} drawer
      lay the cube in the {~level} drawer of the chest
      make sure the item ends up in the {level} drawer
      insert the block into the {~level} drawer
      keep the item in the {level} drawer
      Put the item in the {level} drawer.
      put the block in the {~level} drawer
      could you stow the cube in the {level} drawer?
      place the object inside the {~level} drawer
      PUT THE ITEM IN THE {level} DRAWER
      the block goes in the {~level} drawer
      store that thing in the {level} drawer, please
      into the {~level} drawer, put the item
      drop the cube into the {level} drawer
      I'd like the item put away in the {~level} drawer
      open the {level} drawer and drop the thing in
      tuck the little box away in the {~level} drawer
      hey robot, move the block to the {level} drawer
      would you mind putting the item into the {~level} drawer
      pick up the cube and put it in the {level} drawer
      stash the item in the drawer at the {level}
      item in the {~level} drawer, thanks
      can you get the block into the {level} drawer
      pull out the {~level} drawer and set the cube inside
      deposit the object in the {level} drawer
      the {~level} drawer is where the block belongs
      stick the item in the {level} drawer for me
      tidy the cube away into the {~level} compartment
      take the block off the cabinet and place it in the {level} drawer
      kindly transfer the item to the {~level} drawer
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
      remove the block from the {level} drawer
      put the item on the floor
      put the banana in the {level} drawer
      put the block in the oven
      fetch the scissors from the {level} drawer
      put the shoes in the box
      drop the item
      clean the {level} drawer
      put the money in the safe
      weigh the item
      put the block under the cabinet
      take the item out of the {level} drawer
      put the item in the bin
      put the apple in the bowl
      empty the {level} drawer
      put the knife in the dishwasher
      give the item to me
      shut the {level} drawer
      cut the bread
      hang the mug on the hook
      put the book on the shelf
      put the item on the {level} shelf
      put the item in the {level} drawer and close it
      put the item next to the drawer
      put the hammer in the {level} drawer
      put the block in the fifth drawer
      move the item from the {level} drawer to the table
      mets le cube dans le tiroir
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
      stay where you are
      don't put anything in the {level} drawer
      freeze
      don't put the item in the {level} drawer
      never mind
      please stop
      the item shouldn't go in the {level} drawer
      cancel the last command
  reach_and_drag:
    sound: |
      Drag the block onto the {~colour} square with the stick!
      use the pole to push the cube to the {colour} spot
      I want the cube pulled to the {~colour} target with the stick
      with the rod, drag the box to {colour}
      can you use the stick to slide the cube to the {~colour} area
      get the stick and sweep the cube onto the {colour} square
      drag the cube to the {~colour} mark
      use that stick and bring the block over to the {colour} tile
      pull the cube onto the {~colour} patch
      lift the stick and poke the cube to the {colour} target
      the {colour} target is where the cube goes, use the stick
      use the baton to move the brick to the {~colour} region
      please drag the block to the {colour} destination using the tool
      herd the cube to the {~colour} square with the stick
      hold the stick and draw the cube to the {colour} marker
      use the stick to drag the gray cube onto the {colour} target
      Use the stick to drag the cube onto the {colour} target.
      drag the cube to the {~colour} target with the stick
      could you pull the block onto the {colour} square using the rod?
      with the stick, move the cube to the {~colour} patch
      USE THE STICK TO DRAG THE CUBE ONTO THE {colour} TARGET
      grab the pole and nudge the cube onto the {~colour} mark
      please use the stick to get the block to the {colour} spot
      I'd like the cube dragged to the {~colour} square with the stick
      take the stick and push the box over to the {colour} area
      hey robot, rake the cube onto the {~colour} target with the stick
      the cube should be dragged onto the {colour} target
      use the rod to bring the cube to the {~colour} zone
      would you mind dragging the cube to the {colour} target
      using the stick, slide the block onto the {~colour} square
      pick up the wand and steer the cube to the {colour} target
      onto the {~colour} target, drag the cube with the stick
      can you hook the cube with the stick and pull it to {colour}
      haul the cube over to the {~colour} marker with the stick
      stick in hand, guide the block to the {colour} square
      kindly drag the block to the {~colour} pad using the stick, thanks
      reach the cube with the stick and move it onto the {colour} target
      use the tool to drag the cube to the target that is {~colour}
      go ahead and tow the cube to the {colour} square with that stick
      get the cube onto the {~colour} target by means of the stick
      shove the cube to the {colour} goal with the bar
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
      snap the stick in half
      use the spoon to scoop the beans
      wave the stick
      drag the file to the folder
      keep the cube away from the {colour} target
      put the stick in the vase
      use the stick to hit the drum
      drag the cube off the {colour} target
      write your name
      feed the cat
      measure the cube
      break the stick
      use the stick to stir the soup
      hit the ball with the stick
      drag the chair to the window
      draw a circle
      throw the cube
      hand me the stick
      plug in the cable
      use the hammer to drive the nail
      water the plants
      tell me a joke
      use the stick to drag the cup onto the {colour} target
      use the stick to lift the cube
      drop the stick onto the {colour} square
      use the stick to drag the cube around the {colour} target
      use the cube to push the stick
      tap the {colour} target with the stick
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
      abort
      avoid the {colour} target
      leave the cube where it is
      do not drag the cube onto the {colour} target
      halt!
      drag the cube anywhere except the {colour} target
      freeze right there
      quit dragging the cube
  slide_block_to_color_target:
    sound: |
      Slide the cube onto the {~colour} target!
      push the block to the {colour} spot
      I want the cube pushed onto the {~colour} square
      can you nudge the box to the {colour} region
      move the block onto the {~colour} patch
      to the {colour} target, push the block
      slide it over to {~colour}
      make the block sit on the {colour} square
      shunt the cube to the {~colour} area
      push the brick over to the {colour} mat
      please slide the cube so that it is on the {~colour} mark
      the {colour} square is where the block goes
      send the block to the {~colour} target
      skid the block to the {colour} destination
      push the red cube to the {colour} square
      knock the block onto the {colour} tile
      Slide the block to the {colour} target.
      push the cube onto the {~colour} square
      could you slide the block over to the {colour} patch?
      shove the block to the {~colour} target
      SLIDE THE BLOCK TO {colour} TARGET
      nudge the cube onto the {colour} area, please
      I'd like the block slid to the {~colour} square
      the block should end up on the {colour} target
      scoot the box over to the {~colour} spot
      onto the {colour} square, slide the block
      hey robot, push the block to {~colour}
      move the block to the {colour} target by pushing it
      would you mind sliding the cube to the {~colour} mark
      slide the brick to the {colour} zone
      get the block onto the {~colour} square
      block to the {colour} target, thanks
      can you push that cube until it covers the {~colour} pad
      shift the block onto the target that is {colour}
      glide the cube across to the {~colour} tile
      give the block a push towards the {colour} square
      go ahead and slide it to the {~colour} target
      kindly push the block along the table to the {colour} marker
      slide the red block to the {colour} target
      move the cube over to the {~colour}-coloured square
      bump the block onto the {colour} goal for me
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
      roll the ball to the {colour} target
      crush the block
      slide the block to the left
      turn the block upside down
      throw the block at the wall
      erase the {colour} square
      slide the note under the door
      squeeze the lime
      play chess
      give me the block
      look at the {colour} target
      flip the block over
      slide the block off the table
      paint the block {colour}
      slide the door shut
      lift the block high in the air
      spin the block around
      wipe the {colour} square
      peel the orange
      insert the peg in the hole
      bring me a beer
      put the {colour} block on the red block
      slide the plate to the {colour} target
      slide the block off the {colour} target
      slide the block to the {colour} target and flip it
      place the block next to the {colour} target
      toss the block to the {colour} square
      slide the block
      slide two blocks to the {colour} target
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
      move the block without touching the {colour} square
      don't slide the block to the {colour} target
      cancel that
      stop sliding the block
      the block must never touch the {colour} target
      pause
      hold it right there
      refrain from sliding the block to the {colour} target
  stack_blocks:
    sound: |
      Stack up {~count} {~colour} cubes!
      pile {count} {colour} blocks on each other
      I want a tower of {~count} {~colour} bricks
      can you make a stack with {count} {colour} cubes
      put {~count} {~colour} blocks in a stack
      create a pile of {~count} {colour} boxes
      using the {~colour} cubes, build a stack of {count}
      stack the {colour} blocks {count} high
      form a pillar of {~count} {~colour} blocks
      layer {count} {colour} cubes
      please stack {~count} cubes, the {~colour} ones
      get {count} {colour} blocks into a tower
      set {~count} {~colour} bricks atop one another
      build a stack of {~count} {colour} pieces
      I need {count} {~colour} cubes piled up
      balance {~count} {colour} blocks on top of each other
      Stack {count} {colour} blocks.
      stack {~count} {~colour} blocks
      could you pile up {~count} {colour} cubes?
      make a tower of {count} {~colour} blocks
      STACK {count} {colour} BLOCKS
      please put {~count} {~colour} cubes on top of one another
      I'd like a stack of {~count} {colour} blocks
      build a {~colour} tower, {count} blocks high
      take {~count} of the {colour} blocks and stack them
      hey robot, stack up {count} {~colour} bricks
      would you mind stacking {~count} {colour} cubes
      {count} {~colour} blocks in a pile, please
      the {colour} blocks, stack {~count} of them
      make a column out of {~count} {~colour} cubes
      can you heap {count} {colour} boxes one on top of the other
      pile {~count} blocks that are {~colour}
      construct a tower from {count} {colour} cubes for me
      go ahead and stack {~count} of the {~colour} ones
      place {~count} {colour} blocks one above another
      kindly stack {count} {~colour}-coloured blocks, thanks
      we need {~count} {colour} blocks stacked
      assemble a pile of {count} {~colour} cubes
      put together a {~count}-block stack from the {colour} cubes
      grab {count} {~colour} blocks and pile them up
      erect a tower using {~count} {colour} blocks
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
      topple the {colour} blocks
      stack the cups
      line up {count} {colour} blocks
      stack 7 {colour} blocks
      take the tower apart
      put the {colour} blocks in the bag
      shuffle the cards
      build a bridge out of {colour} blocks
      stack the chairs
      hide the blocks
      thank you
      separate the {colour} cubes
      knock down the tower
      unstack the {colour} blocks
      count the {colour} blocks
      stack the plates
      sort the blocks by colour
      put the {colour} blocks in a row
      throw away the {colour} blocks
      stack 9 {colour} blocks
      tie my shoelaces
      scatter the cubes
      pick up the orange
      good morning
      stack six {colour} blocks
      stack one {colour} block
      stack {count} {colour} books
      stack {count} {colour} blocks and then clap
      push {count} {colour} blocks
      stack all the {colour} blocks
      stack some {colour} blocks
      wash {count} {colour} cubes
      apila los bloques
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
      stack no blocks
      don't stack the {colour} blocks
      no more stacking
      emergency stop
      forget it
      stack {count} blocks, but not the {colour} ones
  sweep_to_dustpan_of_size:
    sound: |
      Sweep the dust into the {~size} dustpan!
      brush the crumbs to the {size} dustpan
      I want the mess swept into the {~size} pan
      can you sweep up into the {size} dustpan
      with the broom, push the dirt to the {~size} dustpan
      the {size} dustpan is where the dirt goes
      sweep the litter into the {~size} tray
      gather the dirt into the {size} pan
      use the brush to clean the bits into the {~size} dustpan
      please sweep the garbage to the {size} one
      move the dirt into the {~size} dustpan
      pick up the broom and sweep the particles into the {size} dustpan
      sweep to the {~size} dustpan
      clean up the table using the {size} dust pan
      get the sand into the {~size} dustpan
      scrape the dirt into the {size} shovel
      Sweep the dirt to the {size} dustpan.
      sweep the dirt into the {~size} dustpan
      could you brush the dust into the {size} pan?
      use the broom to get the crumbs into the {~size} dustpan
      SWEEP DIRT TO THE {size} DUSTPAN
      please sweep the mess into the {size} dustpan
      I'd like the dirt swept into the {~size} dustpan
      into the {size} dustpan, sweep the dirt
      the debris goes in the {~size} dustpan
      hey robot, sweep up using the {size} dustpan
      grab the broom and sweep everything to the {~size} pan
      would you mind sweeping the rubbish into the {size} dust pan
      push the dirt into the {~size} dustpan with the brush
      dirt in the {size} dustpan, thanks
      can you clear the dirt into the dustpan that is {~size}
      tidy up the crumbs with the {size} dustpan
      whisk the specks into the {~size} dustpan
      collect the dirt in the {size} dustpan
      go ahead and sweep it all into the {~size} one
      take the brush and move the trash to the {size} dustpan
      kindly sweep the table into the {~size} dustpan
      get that dirt into the {size} scoop with the broom
      broom the dust over to the {~size} dustpan for me
      we need the grit brushed into the {size} dustpan
      clean the dirt off the table and into the {~size} pan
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
      dump the {size} dustpan
      scrub the pan
      sweep the dirt off the table
      put the broom away
      spill the dirt
      fry an egg in the {size} pan
      brush the dog
      clean the window
      lift the {size} dustpan
      iron the trousers
      sweep the dirt out of the {size} dustpan
      empty the {size} dustpan
      mop the floor
      vacuum the carpet
      hang up the broom
      sweep the dirt under the rug
      pick up the {size} dustpan
      brush my teeth
      take out the trash
      turn the tap
      take the steak off the grill
      sweep the dirt to the left dustpan
      sweep the dirt to the {size} dustpan and mop the table
      sweep the dirt onto the floor
      sweep the dirt
      shake the {size} dustpan
      take the dirt from the {size} dustpan
      qqq www eee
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
      stop sweeping
      do not sweep
      hold still
      do not sweep the dirt into the {size} dustpan
      that's enough
      stoppp!!!
      leave the dirt alone
      avoid sweeping into the {size} dustpan
unrecorded:
  - taught: rlbench-15
    sound:
      put the ring on the blue spoke: [drop the ring onto the blue spoke, thread the ring on the blue
          pole, put the hoop on the blue spoke, I want the ring on the blue spoke, move the ring to the
          blue spoke]
      screw in the red light bulb: [screw in the red bulb, fit the red light bulb into the lamp, twist
          the red bulb into the socket, take the bulb from the red stand and screw it in]
      place 3 cups on the cup holder: [put three cups on the holder, hang up 3 mugs, set three mugs on
          the cup rack]
      place 1 cup on the cup holder: [put a cup on the cup holder, hang one mug on the holder, place a
          single cup on the mug tree]
      put the moon in the shape sorter: [place the moon in the sorter, fit the moon shape into the sorter,
        put the crescent in the shape sorter]
      put the triangular prism in the shape sorter: [put the triangle in the shape sorter, insert the
          prism into the sorter]
      put the cube in the shape sorter: [drop the cube in the sorter, push the cube through its hole in
          the sorter]
      stack the wine bottle to the right of the rack: [put the bottle on the right of the rack, place
          the wine on the right-hand side of the rack, rest the wine bottle on the rack's right side]
      stack the wine bottle to the middle of the rack: [put the wine bottle in the centre of the rack,
        the wine goes in the middle of the rack]
      put the money away in the safe on the bottom shelf: [put the money on the lowest shelf of the safe,
        stash the cash on the safe's bottom shelf, place the bills in the safe on the lower shelf]
      stack the other cups on top of the red cup: [stack the cups onto the red one, put the other cups
          on the red cup, stack both other cups in the red cup]
      open the top drawer: [pull the upper drawer out, get the top drawer open]
      stack 2 red blocks: [pile up two red cubes, put one red block on another red block]
      put the ring on the red spoke: [place the ring on the red peg, slip the ring over the red spoke,
        the ring goes onto the red spoke, pick up the ring and put it on the red post]
      screw in the blue light bulb: [screw the blue bulb into the lamp, install the blue light bulb, put
          the bulb from the blue holder in the lamp, please screw in the blue lightbulb]
      place 2 cups on the cup holder: [hang two cups on the cup holder, put two mugs on the mug tree,
        place a couple of cups on the holder, could you hang 2 mugs on the rack]
      put the star in the shape sorter: [drop the star into the shape sorter, insert the star in the sorter,
        the star goes into the sorter, put the star-shaped piece in the shape sorter]
      stack the wine bottle to the left of the rack: [put the wine bottle on the left of the rack, place
          the bottle on the left side of the rack, lay the wine on the left part of the rack, store the
          wine bottle in the rack on the left]
      put the money away in the safe on the top shelf: [put the cash on the top shelf of the safe, place
          the money on the safe's upper shelf, store the banknotes on the highest shelf of the safe, the
          money goes on the top shelf in the safe]
      stack the other cups on top of the green cup: [stack the cups on the green cup, put the other two
          cups into the green one, pile the remaining cups onto the green cup, nest the other cups in
          the green cup]
    untaught: |
      put the ring in the safe
      spin the ring
      bend the blue spoke
      put the bracelet in the box
      remove the red light bulb
      turn on the red light
      place 4 cups on the cup holder
      wash 2 cups
      place the cups on the cup holder
      put the cup holder on the table
      put the hexagon in the shape sorter
      shake the shape sorter
      put the moon on the rack
      put the shape in the sorter
      drink the wine
      put the wine bottle in the fridge
      put the wine on the rack
      take the wine bottle from the left of the rack
      count the money
      put the money in the safe
      put the gun on the top shelf of the safe
      put the money on top of the safe
      knock over the red cup
      put the red cup on the shelf
      stack the other plates on top of the red plate
      put the cube on the cup holder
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
  - taught: [put the apple in the bowl]
    sound:
      put the apple in the bowl: [place the apple into the bowl, apple in the bowl, grab the apple and
          drop it in the bowl, the apple belongs in the bowl, put the fruit in the bowl, move the apple
          over to the bowl, set the apple inside the dish, I'd like the apple in the bowl, transfer the
          apple to the bowl, put the appel in the bowl]
    untaught: |
      put the pear in the bowl
      put the banana in the bowl
      put the apple in the box
      put the apple on the plate
      put the apple in the cup
      take the apple out of the bowl
      put the bowl on the apple
      eat the apple
      pick up the apple
      put the apple near the bowl
      put two apples in the bowl
      slice the apple into the bowl
      put the apple in the bowl and cover it
      empty the bowl
      open the door
  - taught: [open the microwave, close the microwave, wipe the table with the cloth]
    sound:
      open the microwave: [pull the microwave open, open the microwave door, open up the microwave oven,
        get the microwave open]
      close the microwave: [shut the microwave, push the microwave door shut, the microwave should be
          closed, close the door of the microwave]
      wipe the table with the cloth: [wipe the table, clean the table with the cloth, use the rag to wipe
          the table, wipe down the tabletop, take the cloth and wipe the table]
    untaught: |
      open the fridge
      open the toaster
      close the dishwasher
      start the microwave
      wipe the microwave with the cloth
      wipe the window with the cloth
      put the cloth on the table
      fold the cloth
      microwave
      put the cloth in the microwave
      open and close the microwave
      move the table
  - taught: [pick up the cube and place it on the plate, pour the water into the red mug, press the stop
        button]
    sound:
      pick up the cube and place it on the plate: [put the cube on the plate, move the block onto the
          plate, set the cube down on the plate, the cube goes on the plate, grab the block and put it
          on the dish]
      pour the water into the red mug: [pour water in the red cup, pour some water into the red mug, fill
          the red mug with water, tip the water into the red mug]
      press the stop button: [push the stop button, hit the stop button please]
    untaught: |
      pick up the cube
      pick up the plate and place it on the cube
      take the cube off the plate
      put the cube in the red mug
      put the ball on the plate
      pour the milk into the red mug
      pour the water onto the plate
      pour the water out of the red mug
      drink from the red mug
      press the start button
      pull the stop button
  - taught: [pick up the screwdriver, push the box to the left, plug the cable into the socket]
    sound:
      pick up the screwdriver: [grab the screwdriver, lift the screwdriver, pick the screwdriver up, take
          the screwdriver, grasp the screwdriver and lift it]
      push the box to the left: [slide the box to the left, move the box left, shove the box leftwards,
        nudge the carton to the left]
      plug the cable into the socket: [plug in the cable, insert the cable into the socket, connect the
          cable to the socket, plug the cord into the outlet]
    untaught: |
      pick up the hammer
      pick up the wrench
      pick up the box
      put down the screwdriver
      drop the screwdriver
      push the box to the right
      push the box forward
      open the box
      push the chair to the left
      unplug the cable
      pull the cable out of the socket
      plug the screwdriver into the socket
      cut the cable
  - taught: [put the sponge in the sink]
    sound:
      put the sponge in the sink: [place the sponge in the sink, drop the sponge into the sink, the sponge
          goes in the sink, pick up the sponge and put it in the sink, move the sponge to the sink, could
          you put that sponge into the basin, sponge in the sink please, grab the sponge and leave it
          in the sink]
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
      turn on the lamp: [switch on the lamp, turn the lamp on, switch the light on, I want the lamp turned
          on]
      turn off the lamp: [switch off the lamp, turn the lamp off, could you turn the light off, shut off
          the lamp]
      hang the towel on the hook: [put the towel on the hook, hang up the towel, the towel goes on the
          hook, take the towel and hang it on the hook]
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
      insert the peg into the hole: [put the peg in the hole, push the peg into the hole, fit the peg
          into the hole, the peg goes in the hole, stick the peg in the hole]
      pick up the red ball: [grab the red ball, lift the red ball, pick the red ball up, take the red
          ball, please lift up the ball that is red]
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
  - taught: [put the stapler in the tray, pick up the tape dispenser]
    sound:
      put the stapler in the tray: [place the stapler on the tray, stapler into the tray, return the stapler
          to the tray, get the stapler and leave it in the tray, put the stapler back in its tray, I want
          the stapler in the tray, chuck the stapler in the tray]
      pick up the tape dispenser: [grab the tape dispenser, lift up the dispenser, pick the tape up, get
          the tape dispenser, raise the tape dispenser off the table, pick up the tape dispenser from
          the desk]
    untaught: |
      put the eraser in the tray
      put the stapler in the backpack
      put the tape dispenser in the tray
      pick up the stapler
      pick up the tray
      pick up the soap dispenser
      pick up the tape measure
      refill the stapler
      put the stapler down
      empty the tray
      push the stapler
      move the tray
      bring me the tape dispenser
      put the tray away
      pick up the tape dispenser and shake it
      pull the tape dispenser
      throw the stapler in the tray
  - taught: [place the nut on the bolt, close the toolbox, move the battery to the charger]
    sound:
      place the nut on the bolt: [put the nut onto the bolt, drop the nut over the bolt, pick up the nut
          and slip it on the bolt, the nut goes on the bolt, fit the nut to the bolt, lower the nut onto
          the bolt]
      close the toolbox: [shut the toolbox, close the tool box, close the lid of the toolbox, push the
          toolbox shut, the toolbox needs closing, close up the toolbox]
      move the battery to the charger: [put the battery on the charger, place the battery in the charger,
        take the battery to the charger, bring the battery over to the charger, battery to the charger,
        transfer the battery onto the charger]
    untaught: |
      place the washer on the bolt
      place the nut on the magnet
      take the nut off the bolt
      place the bolt on the nut
      tighten the bolt
      put the nut in the toolbox
      open the toolbox
      close the valve
      move the toolbox
      lift the toolbox
      move the battery
      move the charger
      move the phone to the charger
      move the battery to the bin
      move the battery away from the charger
      unplug the charger
      put the battery in the toolbox
      push the toolbox
      pick up the nut
  - taught: [put the teabag in the teapot, wipe the whiteboard, flip the pancake]
    sound:
      put the teabag in the teapot: [drop the teabag into the teapot, put the tea bag in the pot, place
          a teabag inside the teapot, add the teabag to the teapot, pop the teabag in the teapot, teabag
          goes into the teapot]
      wipe the whiteboard: [clean the whiteboard, wipe down the whiteboard, erase the whiteboard, wipe
          off the whiteboard, give the whiteboard a wipe, wipe the whiteboard clean]
      flip the pancake: [turn the pancake over, flip over the pancake, flip that pancake, the pancake
          needs flipping]
    untaught: |
      put the sugar in the teapot
      put the teabag in the thermos
      take the teabag out of the teapot
      fill the teapot
      put the teapot on the stove
      put the pancake in the teapot
      wipe the teapot
      wipe the mirror
      write on the whiteboard
      move the whiteboard
      flip the burger
      flip the teapot
      eat the pancake
      cut the pancake
      tear the teabag
      wipe the whiteboard and the floor
      flip the pancake onto the floor
