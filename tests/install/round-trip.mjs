import { AttributeKey, setup } from "geokey/abe";

export function roundTrip() {
  const { publicKey, masterKey } = setup();
  const key = AttributeKey.fromBytes(masterKey.keygen({ team: "red" }).toBytes());
  return new TextDecoder().decode(key.decrypt(publicKey.encrypt("team: red", new TextEncoder().encode("opened"))));
}
