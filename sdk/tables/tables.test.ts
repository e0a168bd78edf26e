import { describe, expect, test } from "vitest";
import { readFleetFile, readTrafficFile } from "./index.ts";

const HEADER = "id,city,country,lat,lon";
const FLEET = `${HEADER},compliance\nWDH,Windhoek,NA,-22.48,17.47,\nGRU,São Paulo,BR,-23.43,-46.47,fips;fedramp\n`;

describe("a fleet file", () => {
  test("gives normalised colos, and NA is Namibia", () => {
    expect(readFleetFile(FLEET)).toEqual([
      { id: "WDH", city: "Windhoek", country: "NA", lat: -22.48, lon: 17.47, relay: false, labels: {} },
      {
        id: "GRU",
        city: "São Paulo",
        country: "BR",
        lat: -23.43,
        lon: -46.47,
        relay: false,
        labels: { compliance: ["fedramp", "fips"] },
      },
    ]);
  });

  test("may give a URL and mark a relay", () => {
    const [colo] = readFleetFile(`${HEADER},URL,Relay\ncf,London,uk,51.5,0,https://cf.example,TRUE`);
    expect(colo).toMatchObject({ id: "CF", country: "GB", url: "https://cf.example", relay: true, labels: {} });
  });

  test.each([
    ["a byte-order mark and CRLF", `\uFEFF${FLEET.replaceAll("\n", "\r\n")}`],
    ["tabs", FLEET.replaceAll(",", "\t")],
    ["semicolons and decimal commas", `sep=;\n${FLEET.replace(";", "|").replaceAll(",", ";").replaceAll(".", ",")}`],
    ["a title, and empty rows and columns", `Our colos,,\n\n${FLEET.replaceAll("\n", ",,\n,,,\n")}`],
    ["other headings", FLEET.replace(HEADER, " ID ,City,Country Code,Latitude,Longitude")],
    ["decomposed accents and no-break spaces", FLEET.normalize("NFD").replace(" ", "\u00A0")],
    ["typeset coordinates", FLEET.replace("-22.48", "−22.48").replace("-46.47", "46.47° W")],
  ])("reads the same with %s", (_, text) => {
    expect(readFleetFile(text)).toEqual(readFleetFile(FLEET));
  });

  test.each([
    ["", /needs a header row/],
    [HEADER, /Row 1: there are no colos/],
    ["id,city,country,lat\nA,B,DE,1", /Row 1: .* no column lon/],
    [`${HEADER},Latitude\nA,B,DE,1,2,3`, /Row 1: .* two columns for "lat"/],
    [`${HEADER}\n\nA,B,Germany,1,2`, /Row 3: unknown country `Germany`.* `DE`/],
    [`${HEADER}\nA,B,,1,2`, /Row 2: country is empty/],
    [`${HEADER}\nA,B,DE,91,2`, /Row 2: lat "91"/],
    [`${HEADER}\nA,B,DE,50,1,8,6`, /Row 2: "8" is in column 6, which has no heading/],
    [`${HEADER}\nA,B,DE,1,2\na,C,FR,3,4`, /Row 3: the id A is already in row 2/],
    [`${HEADER}\nA.1,B,DE,1,2`, /Row 2: id "A.1" is not valid/],
    [`${HEADER}\nA,"B,DE,1,2\nC,D,DE,1,2`, /Row 2: a quotation mark/],
    [`${HEADER}\nA,S\uFFFDo Paulo,BR,1,2`, /Row 2: .* not UTF-8/],
    [`${HEADER},region\nA,B,US,1,2,EU`, /Row 2: the region `EU` is built in/],
    [`${HEADER},__proto__\nA,B,US,1,2,x`, /Row 2: .* reserved/],
    [`${HEADER},relay\nA,B,US,1,2,maybe`, /Row 2: relay is yes or no/],
    [`${HEADER}\n${"A,B,US,1,2\n".repeat(1001)}`, /Row 1002: .* at most 1000/],
  ])("is refused with its row and cause (%#)", (text, message) => {
    expect(() => readFleetFile(text)).toThrow(message);
  });
});

describe("a traffic mix", () => {
  test.each([
    "country,weight\nGB,1200.5\nNA,30",
    "gb,1200.5\nna,30",
    "GB 1200.5\nNA: 30",
    "Traffic\n\nCountry;Name;Requests\nGB;Britain;1.200,5\nNA;Namibia;30\nTotal;;1.230,5",
    'Visits,Country\n"1,200.50",GB\n30,NA',
    "country\t%\nUK\t1 000,5 %\nGB\t200%\nNA\t3E+1%",
  ])("is read from %j", (text) => {
    expect(readTrafficFile(text)).toEqual({ GB: 1200.5, NA: 30 });
  });

  test.each([
    ["", /needs rows of a country code and a weight/],
    ["Germany,5\nFR,1", /Row 1: unknown country `Germany`/],
    ["DE,lots\nFR,1", /Row 1: the weight "lots"/],
    ["DE,\nFR,1", /Row 1: the weight ""/],
    ["DE,5\nFR,-1", /Row 2: the weight "-1"/],
    ["DE,5\nFR,1e999", /Row 2: the weight "1e999"/],
    ["DE,1,5\nFR,1", /Row 1: "5" is in column 3/],
    ["DE;1.234\nFR;900", /Row 1: .* could be 1.234 or 1234/],
    ["DE;1,5\nFR;2.5", /Row 2: .* another decimal mark/],
    ["DE,50%\nFR,0.5", /Row 2: .* has no %/],
    ["country,bytes,visits\nDE,1,2", /Row 1: .* which column/],
    ["DE,0", /above 0/],
  ])("refuses %j", (text, message) => {
    expect(() => readTrafficFile(text)).toThrow(message);
  });
});
