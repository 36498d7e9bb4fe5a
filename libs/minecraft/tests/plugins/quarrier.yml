# A job in Jobs Reborn's format.
Quarrier:
  fullname: Quarrier
  shortname: Q
  ChatColour: GRAY
  max-level: 50
  leveling-progression-equation: 100*(1.1^(joblevel-1))
  income-progression-equation: baseincome+(baseincome*(joblevel-1)*0.02)-(baseincome
    *(numjobs-1)*0.1)
  experience-progression-equation: baseexperience
  world-blacklist:
  - lobby
  Break:
    materials:
    - TUFF;0.4;0;0.75
    - calcite;.5
    - basalt;lots
    Deepslate_Iron_Ore: &ore
      income: 4.25
      points: 1
      experience: 3
    copperore:
      <<: *ore
      experience: 2
    ancient_debris:
      income: '80'
      experience: 40
      from-level: 10
      until-level: 40
    wheat-7:
      income: 1.5
    STONE-3:
      income: 1
    '56':
      income: 9
    rubidium_ore:
      income: 6
    tuff:
      income: 99
  Place:
    iron_ore:
      income: -5.0
      experience: -5.0
    stained_glass-all:
      income: 0.5
  Smelt:
    iron_ingot:
      income: 10
  Enchant:
    DIG_SPEED-2:
      income: 2
    silk_touch:
      income: 6
    gold_spade:
      income: 7
  Kill:
    MushroomCow:
      income: 3
  Shear:
    Light_Blue:
      income: 4
  MMKill:
    SkeletonKing:
      income: 500
  Explore:
    '1':
      income: 5
