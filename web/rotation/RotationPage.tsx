import type { ReactNode } from "react";
import { Link } from "wouter";
import type { GenerationState, Status } from "../../schemas/progress.ts";
import { Badge, type Tone } from "../controls/Badge.tsx";
import { ChangeDialog } from "../controls/ChangeDialog.tsx";
import { DialogButton } from "../controls/Dialog.tsx";
import { ColoIds, Fact, Facts, When } from "../controls/Facts.tsx";
import { count } from "../controls/format.ts";
import { Loaded } from "../controls/Loaded.tsx";
import { Card, Page } from "../controls/Page.tsx";
import { type Column, Table } from "../controls/Table.tsx";
import { useSettings, useStatus } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { Progress } from "./Progress.tsx";

const STATES: Record<GenerationState, [Tone, string]> = {
  staged: ["warning", "Becomes active once the live colos acknowledge it"],
  active: ["good", "New policy keys are wrapped under it"],
  retiring: ["warning", "Kept until nothing needs it"],
  destroyed: ["neutral", "Its master key is gone"],
};

const COLUMNS: Column<Status["generations"][number]>[] = [
  { name: "Generation", cell: ({ generation }) => generation },
  { name: "State", cell: ({ state }) => <Badge tone={STATES[state][0]}>{state}</Badge> },
  { name: "Meaning", cell: ({ state }) => STATES[state][1] },
  { name: "Created", cell: ({ created_at }) => <When time={created_at} /> },
];

export default function RotationPage(): ReactNode {
  const days = useSettings().data?.["rotate-every-days"];
  return (
    <Page
      title="Rotation"
      lead="Rotating the master key re-wraps only policy keys, and signing does not pause."
      actions={
        <DialogButton needs="admin" tone="primary" dialog={<Rotate />}>
          Rotate master key
        </DialogButton>
      }
    >
      <Loaded query={useStatus()}>
        {(status) => (
          <div className="columns">
            <Card title="Generations">
              <Table label="Generations" columns={COLUMNS} rows={status.generations} rowKey={(row) => row.generation} />
            </Card>
            <Card title="Now">
              <Progress />
              <Facts>
                <Fact name="Schedule">
                  <Link href="/settings">{days ? `Every ${count(days, "day")}` : "Only on command"}</Link>
                </Fact>
                <Fact name="Policy keys">{status.policy_keys}</Fact>
                <Fact name="On the wrong generation">
                  <ColoIds ids={status.colos.wrong_generation} />
                </Fact>
                <Fact name="Offline">
                  <ColoIds ids={status.colos.offline} />
                </Fact>
              </Facts>
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Rotate(): ReactNode {
  return (
    <ChangeDialog
      title="Rotate the master key"
      confirm="Rotate"
      preview={{
        load: () => api().rotate({ dry_run: true }),
        show: (plan) => (
          <Facts>
            <Fact name="New generation">{plan.generation}</Fact>
            <Fact name="Colo keys to issue">{plan.colo_keys}</Fact>
            <Fact name="Policy keys to re-wrap">{plan.policy_keys}</Fact>
            <Fact name="Offline, to catch up later">
              <ColoIds ids={plan.offline} />
            </Fact>
          </Facts>
        ),
      }}
      apply={() => api().rotate({})}
      outcome={({ generation }) => (
        <>
          <p>The rotation to generation {generation} has started.</p>
          <Progress />
        </>
      )}
    />
  );
}
