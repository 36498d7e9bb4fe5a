INSERT INTO player_days (world, player, day, actions, minutes, income, received, currency, pay, worked, spells,
                         beat_ms, beats, beat_spread, steps, place_bits, step_bits, draw, pace, notable, state)
SELECT world, player, date '1970-01-01' + day, actions, minutes, income, received, currency, pay, worked, spells,
       beat_ms, beats, beat_spread, steps, place_bits, step_bits, draw, pace, notable, state
FROM batch
ON CONFLICT (player, world, day) DO UPDATE
SET (actions, minutes, income, received, currency, pay, worked, spells,
     beat_ms, beats, beat_spread, steps, place_bits, step_bits, draw, pace, notable, state)
  = (excluded.actions, excluded.minutes, excluded.income, excluded.received, excluded.currency, excluded.pay,
     excluded.worked, excluded.spells, excluded.beat_ms, excluded.beats, excluded.beat_spread, excluded.steps,
     excluded.place_bits, excluded.step_bits, excluded.draw, excluded.pace, excluded.notable, excluded.state)
