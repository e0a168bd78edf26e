import * as z from "zod";
import { type Access, type Endpoint, endpoints, routeOf } from "./api.ts";
import { ErrorBody } from "./errors.ts";

const CALLERS: Record<Access, string> = {
  read: "a read, write or admin token",
  write: "a write or admin token",
  "zone-admin": "an admin token",
  admin: "an admin token that is not tied to a zone",
  colo: "an enrolled colo's credential",
  enrolment: "an enrolment token",
  "sign-in": "a sign-in code",
  recovery: "the recovery token, which is derived from the root secret",
};

function jsonSchema(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    // A standard format says all that zod's long pattern for it does.
    override: ({ jsonSchema }) => jsonSchema.format === "date-time" && delete jsonSchema.pattern,
  });
  return rest;
}

const json = (schema: object): object => ({ "application/json": { schema } });

function operation(name: string, endpoint: Endpoint): object {
  const { pathFields, hasBody } = routeOf(endpoint);
  const { properties = {}, required = [], ...input } = jsonSchema(endpoint.input, "input");
  const isParameter = (field: string): boolean => !hasBody || pathFields.includes(field);
  const fields = Object.entries(properties);
  const body = {
    ...input,
    properties: Object.fromEntries(fields.filter(([field]) => !isParameter(field))),
    required: required.filter((field) => !isParameter(field)),
  };
  return {
    operationId: name,
    summary: endpoint.summary,
    description: `The bearer is ${CALLERS[endpoint.access]}.`,
    parameters: fields
      .filter(([field]) => isParameter(field))
      .map(([field, schema]) => ({
        name: field,
        in: pathFields.includes(field) ? "path" : "query",
        required: required.includes(field),
        schema,
      })),
    ...(hasBody && { requestBody: { required: body.required.length > 0, content: json(body) } }),
    responses: {
      200: { description: "Done", content: json(jsonSchema(endpoint.output, "output")) },
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

export function openApiDocument(version: string): object {
  const paths: Record<string, object> = {};
  for (const [name, endpoint] of Object.entries<Endpoint>(endpoints)) {
    const { method, path } = routeOf(endpoint);
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(name, endpoint) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "geokey control", version },
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      responses: { Refusal: { description: "Refused or failed", content: json(jsonSchema(ErrorBody, "output")) } },
    },
  };
}
