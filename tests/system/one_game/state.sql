-- Each player in the shape of the state route, from the views alone.
SELECT to_jsonb(gauges) - '{world,dodge_slots,dodges_armed,dodges_ready_at}'::text[] || to_jsonb(status) - 'world' || jsonb_build_object(
    'dodge', jsonb_build_object('slots', dodge_slots, 'armed', dodges_armed, 'ready_at', dodges_ready_at),
    'skills', (SELECT jsonb_object_agg(skill, to_jsonb(own) - '{world,player,skill}'::text[])
               FROM player_skills AS own WHERE player = gauges.player),
    'perks', (SELECT jsonb_object_agg(perk, to_jsonb(own) - '{world,player,perk}'::text[])
              FROM player_perk_effects AS own WHERE player = gauges.player),
    'perks_on_offer', (SELECT jsonb_agg(perk) FROM player_perk_offers WHERE player = gauges.player),
    'achievements', (SELECT jsonb_agg(achievement) FROM player_achievements WHERE player = gauges.player),
    'buffs', (SELECT jsonb_object_agg(kind, to_jsonb(own) - '{world,player,kind,since}'::text[])
              FROM player_buffs AS own WHERE player = gauges.player),
    'wards', (SELECT jsonb_agg(to_jsonb(own) - '{world,player,since}'::text[]) FROM player_wards AS own WHERE player = gauges.player),
    'boosts', (SELECT jsonb_agg(to_jsonb(own) - '{world,player,kind}'::text[]) FROM player_boosts AS own WHERE player = gauges.player),
    'loot', (SELECT jsonb_object_agg(loot_table, jsonb_build_object('draws', draws, 'rare_within', rare_within))
             FROM player_loot WHERE player = gauges.player),
    'segments', (SELECT jsonb_object_agg(segment, jsonb_build_object('until', until))
                 FROM player_segments WHERE player = gauges.player),
    'professions', (SELECT jsonb_object_agg(profession, to_jsonb(own) - '{world,player,profession}'::text[])
                    FROM player_professions AS own WHERE player = gauges.player),
    'goals', (SELECT jsonb_object_agg(goal, to_jsonb(own) - '{world,player,goal,period,steps_done}'::text[] || jsonb_build_object(
                  'items', items, 'reward', reward, 'levels', levels,
                  'steps', (SELECT jsonb_agg(jsonb_build_object('name', name, 'count', count, 'target', target))
                            FROM player_quest_steps WHERE (player, quest) = (own.player, own.goal))))
              FROM player_goals AS own JOIN goals USING (world, goal) WHERE player = gauges.player)
) AS state
FROM player_gauges AS gauges
JOIN player_status AS status USING (world, player)
ORDER BY player
