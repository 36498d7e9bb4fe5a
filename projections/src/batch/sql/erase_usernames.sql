UPDATE inputs SET data = data - 'username'
FROM batch
WHERE (inputs.player, inputs.world) = (batch.player, batch.world) AND type = 'profile.imported'
  AND inputs.position < batch.position
