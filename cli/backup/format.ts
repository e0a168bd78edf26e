// A backup is an age file of JSON lines: this header, then one line for each row of control's database.
import * as z from "zod";
import { Base64, Time } from "../../schemas/names.ts";

export const BackupHeader = z.object({
  format: z.literal("geokey backup"),
  created_at: Time,
  database_version: z.int(),
  rows: z.int(),
  /** An age file of its own, made by the authority, so the machine that takes the backup never sees the secret. */
  root_secret: Base64,
});
export type BackupHeader = z.infer<typeof BackupHeader>;
