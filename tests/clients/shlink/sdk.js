// Calls every method of Shlink's own SDK, against the empty site at BASE_URL.
// The site has the second domain OTHER_DOMAIN, whose root leads to https://example.com/home.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";
import { NodeHttpClient } from "@shlinkio/shlink-js-sdk/node";

const { BASE_URL: baseUrl, API_KEY: apiKey, OTHER_DOMAIN: domain } = process.env;
const IPHONE =
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 " +
  "(KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1";

const methods = Object.getOwnPropertyNames(ShlinkApiClient.prototype);
const uncalled = new Set(methods.filter((name) => name !== "constructor"));
const client = new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey });
const api = new Proxy(client, {
  get: (_, name) => (...given) => {
    uncalled.delete(name);
    return client[name](...given);
  },
});

const refused = (call, status, kind, members = {}) =>
  assert.rejects(call, { status, type: `https://shlink.io/api/error/${kind}`, ...members });
const codes = async (filter) => (await api.listShortUrls(filter)).data.map((one) => one.shortCode);

async function visit(url, agent = IPHONE) {
  const headers = { "user-agent": agent, referer: "https://news.example/item" };
  const answer = await fetch(url, { headers, redirect: "manual" });
  await answer.arrayBuffer();
  return answer.headers.get("location");
}

// Connecting
assert.equal((await api.health()).status, "pass");
assert.equal((await api.health({ domain })).status, "pass");
await refused(api.mercureInfo(), 501, "mercure-not-configured");
const stranger = new ShlinkApiClient(new NodeHttpClient(), { baseUrl, apiKey: "wrong" });
await refused(stranger.listShortUrls(), 401, "invalid-api-key");

// Short URLs
const menu = await api.createShortUrl({
  longUrl: "https://example.com/menu",
  customSlug: "menu",
  title: "Café",
  tags: ["food", "print"],
  validUntil: "2099-01-01T12:00:00+02:00",
  maxVisits: 100,
});
assert.equal(menu.shortUrl, `${baseUrl}/menu`);
assert.deepEqual(menu.meta, {
  validSince: null,
  validUntil: "2099-01-01T10:00:00+00:00",
  maxVisits: 100,
});
assert.deepEqual(await api.getShortUrl(menu), menu);
const again = { longUrl: menu.longUrl, customSlug: "menu" };
await refused(api.createShortUrl(again), 400, "non-unique-slug", { customSlug: "menu" });
assert.deepEqual(await api.createShortUrl({ ...again, findIfExists: true }), menu);
await refused(api.createShortUrl({ longUrl: "hello" }), 400, "invalid-data", {
  invalidElements: ["longUrl"],
});

const shop = await api.createShortUrl({
  longUrl: "https://example.com/shop",
  customSlug: "shop",
  tags: ["print"],
  domain,
});
assert.deepEqual([shop.domain, shop.shortUrl], [domain, `http://${domain}/shop`]);
await refused(api.getShortUrl({ shortCode: "shop" }), 404, "short-url-not-found");
const edited = await api.updateShortUrl(shop, { title: "Shop" });
assert.deepEqual(edited, { ...shop, title: "Shop" });

assert.deepEqual(await codes(), ["shop", "menu"]);
assert.deepEqual(await codes({ orderBy: { field: "title", dir: "ASC" } }), ["menu", "shop"]);
assert.deepEqual(await codes({ searchTerm: "café", excludePastValidUntil: true }), ["menu"]);
assert.deepEqual(await codes({ tags: ["food", "print"], tagsMode: "all" }), ["menu"]);
assert.deepEqual(await codes({ excludeTags: ["food"] }), ["shop"]);
assert.deepEqual(await codes({ domain: "DEFAULT" }), ["menu"]);
assert.deepEqual((await api.listShortUrls({ page: "2", itemsPerPage: 1 })).pagination, {
  currentPage: 2,
  pagesCount: 2,
  itemsPerPage: 1,
  itemsInCurrentPage: 1,
  totalItems: 2,
});

// Redirect rules
const rule = {
  longUrl: "https://example.com/app",
  conditions: [{ type: "device", matchKey: null, matchValue: "ios" }],
};
const rules = { defaultLongUrl: menu.longUrl, redirectRules: [{ ...rule, priority: 1 }] };
assert.deepEqual(await api.setShortUrlRedirectRules(menu, { redirectRules: [rule] }), rules);
const byAddress = { ...rule, conditions: [{ type: "ip-address", matchValue: "192.0.2.1" }] };
const saving = api.setShortUrlRedirectRules(menu, { redirectRules: [byAddress] });
await refused(saving, 400, "invalid-data");
assert.deepEqual(await api.getShortUrlRedirectRules(menu), rules);

// Visits
await api.updateShortUrl(menu, { maxVisits: null });
await visit(`${baseUrl}/absent`);
assert.equal(await visit(`${menu.shortUrl}?table=7`), "https://example.com/app?table=7");
assert.equal(await visit(menu.shortUrl, "curl/8.5.0"), menu.longUrl);
assert.equal(await visit(`${baseUrl}/shop@${domain.split(":")[0]}`), shop.longUrl);
while ((await api.getVisitsOverview()).nonOrphanVisits.total < 3) await pause(50);
assert.deepEqual(await api.getVisitsOverview(), {
  nonOrphanVisits: { total: 3, nonBots: 2, bots: 1 },
  orphanVisits: { total: 1, nonBots: 1, bots: 0 },
});
const people = await api.getShortUrlVisits(menu, { excludeBots: true, itemsPerPage: 5000 });
assert.deepEqual(
  people.data.map((one) => [one.userAgent, one.referer, one.potentialBot, one.visitedUrl]),
  [[IPHONE, "news.example/item", false, menu.shortUrl]],
);
assert.equal((await api.getShortUrlVisits(menu, { excludeBots: false })).data.length, 2);
assert.equal((await api.getTagVisits("food")).data.length, 2);
assert.equal((await api.getDomainVisits(domain)).data.length, 1);
assert.equal((await api.getNonOrphanVisits()).data.length, 3);
assert.deepEqual((await api.getOrphanVisits({ type: "base_url" })).data, []);
assert.deepEqual(await api.deleteOrphanVisits(), { deletedVisits: 1 });
assert.deepEqual(await api.deleteShortUrlVisits(shop), { deletedVisits: 1 });
assert.equal((await api.getShortUrl(shop)).visitsSummary.total, 0);

// Tags
assert.deepEqual((await api.tagsStats()).data[0], {
  tag: "food",
  shortUrlsCount: 1,
  visitsSummary: { total: 2, nonBots: 1, bots: 1 },
});
await refused(api.editTag({ oldName: "food", newName: "print" }), 409, "tag-conflict");
await api.editTag({ oldName: "food", newName: "Dinner" });
assert.deepEqual((await api.listTags()).data, ["Dinner", "print"]);
await api.deleteTags(["print"]);
assert.deepEqual((await api.getShortUrl(menu)).tags, ["Dinner"]);

// Domains
const [main, other] = (await api.listDomains()).data;
assert.deepEqual([main.isDefault, other.isDefault, other.domain], [true, false, domain]);
assert.equal(other.redirects.baseUrlRedirect, "https://example.com/home");
assert.deepEqual(await api.editDomainRedirects({ domain, ...other.redirects }), other.redirects);
await refused(api.editDomainRedirects({ domain, baseUrlRedirect: null }), 400, "invalid-data");

await api.deleteShortUrl(shop);
await refused(api.getShortUrl(shop), 404, "short-url-not-found", { shortCode: "shop", domain });

assert.deepEqual([...uncalled], []);
console.log(`${methods.length - 1} methods`);
