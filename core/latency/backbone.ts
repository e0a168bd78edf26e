/**
 * A coarse map of how traffic travels. Within a zone it goes directly; between zones it goes from hub to hub along
 * the main cable routes, which is why Frankfurt is further from Tokyo in time than on a globe.
 * The map is model-assigned; how slow each part of it is comes from the fit.
 */

export interface Zone {
  hubs: Record<string, [lat: number, lon: number]>;
  /** A zone that lists countries has those and no others. Any other place takes the zone of its nearest hub. */
  countries?: string[];
  /** How much longer its routes are assumed to be than in a well-connected zone, until measurements say otherwise. */
  detour?: number;
}

export const ZONES: Record<string, Zone> = {
  europe: {
    hubs: {
      London: [51.5, -0.1],
      Bilbao: [43.3, -2.9],
      Lisbon: [38.7, -9.1],
      Marseille: [43.3, 5.4],
      Athens: [38, 23.7],
      Istanbul: [41, 29],
      Moscow: [55.8, 37.6],
    },
  },
  siberia: { hubs: { Novosibirsk: [55, 82.9], Khabarovsk: [48.5, 135.1] }, detour: 1.1 },
  centralAsia: { hubs: { Astana: [51.2, 71.4] }, countries: ["KG", "KZ", "TJ", "TM", "UZ"], detour: 1.4 },
  caucasus: { hubs: { Tbilisi: [41.7, 44.8] }, countries: ["AM", "AZ", "GE", "IR"], detour: 1.4 },
  levant: { hubs: { TelAviv: [32.1, 34.8] }, countries: ["CY", "IL", "JO", "LB", "PS", "SY"], detour: 1.4 },
  arabia: { hubs: { Jeddah: [21.5, 39.2], Fujairah: [25.1, 56.3] }, detour: 1.3 },
  egypt: { hubs: { Cairo: [30, 31.2] }, countries: ["EG"], detour: 1.3 },
  maghreb: { hubs: { Algiers: [36.8, 3.1], Rabat: [34, -6.8] }, countries: ["DZ", "LY", "MA", "TN"], detour: 1.6 },
  westAfrica: { hubs: { Dakar: [14.7, -17.4], Lagos: [6.5, 3.4] }, detour: 1.5 },
  eastAfrica: { hubs: { Djibouti: [11.6, 43.1], Mombasa: [-4, 39.7] }, detour: 1.5 },
  southernAfrica: { hubs: { Luanda: [-8.8, 13.2], CapeTown: [-33.9, 18.4], Durban: [-29.9, 31] }, detour: 1.2 },
  mascarenes: { hubs: { Mauritius: [-20.2, 57.5] }, countries: ["MG", "MU", "RE"], detour: 1.3 },
  pakistan: { hubs: { Karachi: [24.9, 67] }, countries: ["AF", "PK"], detour: 1.3 },
  southAsia: { hubs: { Mumbai: [19.1, 72.9], Chennai: [13.1, 80.3], Kolkata: [22.6, 88.4] }, detour: 1.2 },
  southEastAsia: { hubs: { Singapore: [1.3, 103.8], Bangkok: [13.8, 100.5], Jakarta: [-6.2, 106.8] }, detour: 1.2 },
  eastAsia: { hubs: { HongKong: [22.3, 114.2], Busan: [35.2, 129.1], Tokyo: [35.7, 139.7] }, detour: 1.2 },
  china: { hubs: { Shanghai: [31.2, 121.5], Guangzhou: [23.1, 113.3] }, countries: ["CN"], detour: 1.4 },
  australasia: { hubs: { Perth: [-32, 115.9], Sydney: [-33.9, 151.2], Auckland: [-36.8, 174.8] } },
  guam: { hubs: { Guam: [13.5, 144.8] }, countries: ["FM", "GU", "MH", "MP", "PW"] },
  hawaii: { hubs: { Honolulu: [21.3, -157.9] } },
  northAmerica: {
    hubs: {
      Portland: [45.5, -122.7],
      LosAngeles: [34.1, -118.2],
      Dallas: [32.8, -96.8],
      Miami: [25.8, -80.2],
      Virginia: [36.9, -76],
      NewYork: [40.7, -74],
    },
  },
  mexico: { hubs: { Queretaro: [20.6, -100.4] }, countries: ["MX"], detour: 1.3 },
  caribbean: { hubs: { SanJuan: [18.5, -66.1], Cartagena: [10.4, -75.5], Guatemala: [14.6, -90.5] }, detour: 1.7 },
  andes: { hubs: { Lima: [-12, -77] }, countries: ["BO", "EC", "PE"], detour: 1.5 },
  southAmerica: { hubs: { Fortaleza: [-3.7, -38.5], SaoPaulo: [-23.6, -46.6], Santiago: [-33.4, -70.7] }, detour: 1.2 },
};

/** Links between zones, each with its assumed length as a multiple of the great circle. */
export const LINKS: Record<string, number> = {
  "London-NewYork": 1.1,
  "Bilbao-Virginia": 1.1,
  "Lisbon-Fortaleza": 1.7,
  "Lisbon-Dakar": 1.3,
  "Lisbon-Lagos": 1.9,
  "Lisbon-CapeTown": 1.4,
  "Lisbon-Rabat": 1.6,
  "Marseille-Algiers": 1.5,
  "Marseille-Cairo": 1.2,
  "Marseille-TelAviv": 1.3,
  "Athens-TelAviv": 1.6,
  "Istanbul-Tbilisi": 1.8,
  "Moscow-Tbilisi": 2,
  "Moscow-Novosibirsk": 1.4,
  "Moscow-Astana": 1.6,
  "Novosibirsk-Astana": 2,
  "Khabarovsk-Tokyo": 3,
  "Cairo-Jeddah": 1.3,
  "Cairo-Djibouti": 1.2,
  "Djibouti-Fujairah": 1.3,
  "Djibouti-Mumbai": 1.1,
  "Djibouti-Singapore": 1.2,
  "Mombasa-Durban": 1.4,
  "Lagos-Luanda": 1.5,
  "Lagos-CapeTown": 1.2,
  "Durban-Mauritius": 1.3,
  "Mombasa-Mauritius": 1.5,
  "Fujairah-Karachi": 1.4,
  "Fujairah-Mumbai": 1.2,
  "Chennai-Singapore": 1.1,
  "Singapore-HongKong": 1.2,
  "Bangkok-HongKong": 2,
  "Singapore-Tokyo": 1.2,
  "Singapore-Perth": 1.2,
  "HongKong-Guangzhou": 8,
  "Tokyo-Shanghai": 2,
  "LosAngeles-Shanghai": 1.4,
  "Tokyo-Guam": 1.2,
  "HongKong-Guam": 1.3,
  "Sydney-Guam": 1.3,
  "Tokyo-Portland": 1.1,
  "Tokyo-LosAngeles": 1.1,
  "Sydney-LosAngeles": 1.1,
  "Auckland-LosAngeles": 1.15,
  "Sydney-Honolulu": 1.1,
  "Tokyo-Honolulu": 1.2,
  "Honolulu-LosAngeles": 1.1,
  "Dallas-Queretaro": 1.4,
  "Miami-SanJuan": 1.4,
  "Miami-Cartagena": 1.4,
  "Miami-Guatemala": 1.6,
  "Miami-Lima": 1.5,
  "Miami-Fortaleza": 1.15,
  "Miami-Santiago": 1.5,
  "Virginia-SaoPaulo": 1.4,
  "Cartagena-Lima": 1.5,
  "SanJuan-Fortaleza": 1.4,
  "Lima-Santiago": 1.2,
};
