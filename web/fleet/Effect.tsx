import type { ReactNode } from "react";
import { Link } from "wouter";
import type { FleetEffect, KeyRef, KeySample } from "../../schemas/progress.ts";
import { Acknowledgement } from "../controls/ChangeDialog.tsx";
import { ColoIds, Fact, Facts, PolicyCode } from "../controls/Facts.tsx";
import { count } from "../controls/format.ts";
import { Notice } from "../controls/Notice.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { Progress } from "../rotation/Progress.tsx";
import { TOKEN_COLUMNS } from "../tokens/columns.tsx";
import { ZoneName } from "../zones/InZone.tsx";

const KEY_COLUMNS: Column<KeyRef>[] = [
  { name: "Key id", cell: (key) => <span className="mono digest">{key.key_id}</span> },
  { name: "Zone", cell: (key) => <ZoneName id={key.zone} /> },
  { name: "Policy", cell: (key) => <PolicyCode policy={key.policy} /> },
];

export function EffectPreview({ effect }: { effect: FleetEffect }): ReactNode {
  return (
    <>
      <Facts>
        <Fact name="Colos">
          <ColoIds ids={effect.colos} />
        </Fact>
        <Fact name="Keys gained">{effect.gained.total}</Fact>
        <Fact name="Keys exposed">{effect.exposed.total}</Fact>
        <Fact name="Master key">{effect.new_generation ? "A new generation replaces it" : "Unchanged"}</Fact>
        <Fact name="Policy keys replaced">{effect.replaced_policy_keys}</Fact>
      </Facts>
      {effect.short_policies.length > 0 && (
        <Notice tone="warning" title="These policies would be under the holder minimum">
          <ul>
            {effect.short_policies.map(({ policy, holders }) => (
              <li key={policy}>
                <PolicyCode policy={policy} />:{" "}
                {holders ? count(holders, "holder") : "no holder, so its keys stop signing"}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Keys title="Keys gained" sample={effect.gained} />
      <Keys title="Keys that could have been opened" sample={effect.exposed} />
      {effect.disabled_tokens.length > 0 && (
        <>
          <h3>Sign tokens that will be disabled</h3>
          <Table
            label="Tokens to disable"
            columns={TOKEN_COLUMNS}
            rows={effect.disabled_tokens}
            rowKey={({ id }) => id}
            pageSize={5}
          />
        </>
      )}
    </>
  );
}

export function EffectOutcome({ done, effect }: { done: string; effect: FleetEffect }): ReactNode {
  return (
    <>
      <Acknowledgement done={done} unacknowledged={effect.unacknowledged} />
      {effect.new_generation && <Progress />}
      {effect.exposed.total > 0 && (
        <p>
          A colo cannot be made to forget, so these keys stay <Link href="/keys/exposed">marked as exposed</Link> until
          their owners replace them.
        </p>
      )}
      <Keys title="Keys that could have been opened" sample={effect.exposed} />
    </>
  );
}

function Keys({ title, sample: { keys, total } }: { title: string; sample: KeySample }): ReactNode {
  if (total === 0) return null;
  return (
    <>
      <h3>
        {title}
        {total > keys.length && ` (the first ${keys.length} of ${total})`}
      </h3>
      <Table label={title} columns={KEY_COLUMNS} rows={keys} rowKey={(key) => key.zone + key.key_id} pageSize={5} />
    </>
  );
}
