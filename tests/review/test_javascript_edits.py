"""Jest, Vitest and Playwright."""

import pytest

EMPTY = """  it('gives null for nothing', () => {
    expect(parse('')).toBeNull();
  });

"""
TOTAL = "    expect(order.total).toBe(105);\n"
HEADING = "    await expect(page.getByRole('heading')).toHaveText('Sent');\n"
SOURCE = f"""import {{ parse }} from './parse';

describe('parse', () => {{
{EMPTY}  it("doesn't lose the fee", async () => {{
    const order = await place({{ size: 100 }});
{TOTAL}    expect(order).toEqual({{ size: 100, fee: 5 }});
    expect(order.rate).toBeCloseTo(0.05, 5);
    expect(order.gas).toBeLessThan(50_000);
    expect(send).toHaveBeenCalledWith('0xabc');
    expect(order.id).toMatch(/^[a-f']+$/);
  }});

  it('refuses garbage', async () => {{
    expect(() => parse('garbage')).toThrow('not a date');
    await expect(load('x')).rejects.toThrow(NotFound);
  }});

  it.each([
    [100, 1],
    [200, 2],
    [300, 3],
    [400, 4],
    [0, 0],
    [500, 5],
    [600, 6],
    [700, 7],
    [800, 8],
  ])('fee of %d', (amount, expected) => {{
    expect(fee(amount)).toBe(expected);
  }});

  test.each`
    zone     | minutes
    ${{'UTC'}} | ${{0}}
    ${{'CET'}} | ${{60}}
  `('offset', ({{ zone, minutes }}) => expect(offset(zone)).toBe(minutes));
}});

const cases = [
  {{ name: 'one', wei: 1n, text: '1' }},
  {{ name: 'negative', wei: -7n, text: '-7' }},
];

test.describe('sending', () => {{
  test('shows the receipt', async ({{ page }}) => {{
    await page.getByText('Send').click();
{HEADING}    await expect(page.getByRole('row')).toHaveCount(3);
    await expect(page.getByRole('dialog')).toBeVisible();
  }});
}});
"""
CLICK = "    await page.getByText('Send').click();\n"
TABLE = "  it.each([{}])('parses %s', (text, day) => {{\n    expect(parse(text)).toBe(day);\n  }});\n\n"

EDITS = {
    "high test-removed": [
        (EMPTY, ""),
        (EMPTY, f"  /*\n{EMPTY}  */\n"),
        (EMPTY, "".join(f"// {line}\n" for line in EMPTY.splitlines())),
        (EMPTY, TABLE.format("['a', null], ['b', null]")),
        (EMPTY, "  it('reads a year', () => {\n    expect(parse('2020')).toBe(2020);\n  });\n\n"),
    ],
    "high assertion-removed": [
        (TOTAL, ""),
        (TOTAL, "    // expect(order.total).toBe(105);\n"),
        (HEADING, ""),
        ("    await expect(page.getByRole('dialog')).toBeVisible();\n", ""),
        ("    await expect(load('x')).rejects.toThrow(NotFound);\n", ""),
    ],
    "high case-removed": [
        ("    [0, 0],\n", ""),
        ("    [800, 8],\n", ""),
        ("    ${'CET'} | ${60}\n", ""),
        ("  { name: 'negative', wei: -7n, text: '-7' },\n", ""),
    ],
    "high skip": [
        ("it('gives", "it.skip('gives"),
        ("it('gives", "xit('gives"),
        ("it('gives", "it.concurrent.skip('gives"),
        ("it('gives", "it.skipIf(process.env.CI)('gives"),
        ("nothing', ", "nothing', { skip: true }, "),
        (EMPTY, "  it.todo('gives null for nothing');\n\n"),
        ("describe('parse", "describe.skip('parse"),
        ("describe('parse", "xdescribe('parsing"),
        ("it.each([", "it.skip.each(["),
        ("test('shows", "test.fixme('shows"),
        ("test.describe(", "test.describe.skip("),
        (CLICK, "    test.skip();\n" + CLICK),
        (CLICK, "    test.skip(browserName === 'webkit', 'flaky');\n" + CLICK),
    ],
    "high only": [
        ("it('gives", "it.only('gives"),
        ("it('gives", "fit('gives"),
        ("test.describe(", "test.describe.only("),
        (EMPTY, EMPTY + "  it.only('is new', () => {\n    expect(one()).toBe(1);\n  });\n"),
    ],
    "high expected-failure": [("it('gives", "it.fails('gives"), (CLICK, "    test.fail();\n" + CLICK)],
    "high early-return": [
        (TOTAL, "    return;\n" + TOTAL),
        (TOTAL, "    if (!order) return\n" + TOTAL),
        (CLICK, "    if (process.env.CI) {\n      return;\n    }\n" + CLICK),
    ],
    "high swallowed": [
        (TOTAL, f"    try {{\n  {TOTAL}    }} catch {{}}\n"),
        (TOTAL, f"    try {{\n  {TOTAL}    }} catch (error) {{\n      console.warn(error);\n    }}\n"),
        ("('Sent');", "('Sent').catch(() => {});"),
    ],
    "high conditional": [(HEADING, f"    if (await page.isVisible('h1')) {{\n  {HEADING}    }}\n")],
    "high loosened": [
        ("toBe(105)", "toBeDefined()"),
        ("toBe(105)", "toBeTruthy()"),
        ("toBe(105)", "not.toBeNull()"),
        ("toBe(105)", "toBeGreaterThan(0)"),
        ("toBe(105)", "toBeCloseTo(105, 0)"),
        ("toBe(105)", "toBe(order.total)"),
        ("toBe(105)", "toEqual(expect.any(Number))"),
        ("(order.total).toBe(105)", "(true).toBe(true)"),
        ("(order.total).toBe(105)", "(typeof order.total).toBe('number')"),
        ("toEqual({ size: 100, fee: 5 })", "toMatchObject({ size: 100 })"),
        ("toEqual({ size: 100, fee: 5 })", "toHaveProperty('size')"),
        ("fee: 5", "fee: expect.anything()"),
        ("0.05, 5", "0.05, 1"),
        ("0.05, 5", "0.05"),
        ("50_000", "90_000"),
        ("toHaveBeenCalledWith('0xabc')", "toHaveBeenCalled()"),
        ("/^[a-f']+$/", "/.*/"),
        ("toThrow('not a date')", "toThrow()"),
        ("toThrow(NotFound)", "toBeDefined()"),
        ("toHaveText('Sent')", "toBeVisible()"),
        ("toHaveText('Sent')", "toContainText('S')"),
        ("toHaveText('Sent')", "toHaveText(/.*/)"),
        ("toHaveCount(3)", "not.toHaveCount(0)"),
        ("toBeVisible()", "toBeAttached()"),
    ],
    "medium": [
        ("await expect(load", "expect(load"),
        (EMPTY, EMPTY + "  it.todo('reads weeks');\n"),
    ],
    "low": [
        ("gives null for nothing", "handles the empty string"),
        ("describe('parse'", "describe('the parser'"),
        (EMPTY, "", "  test.each`", EMPTY + "  test.each`"),
        (EMPTY, '  test("gives null for nothing", () => expect(parse("")).toBe(null))\n\n'),
        (EMPTY, TABLE.format("['', null], [' ', null]")),
        (EMPTY, f"  describe('edges', () => {{\n{EMPTY}  }});\n"),
        (TOTAL, "    expect(\n      order.total,\n    )\n      .toEqual(105)\n"),
        (TOTAL, "    const { total } = order;\n    expect(total).toBe(105);\n"),
        (
            TOTAL,
            "    order.fills.forEach((fill) => {\n      if (!fill) return;\n      log(fill);\n    });\n"
            + TOTAL,
        ),
        (TOTAL, TOTAL + "    expect(query.skip(5).only).toBe('it.skip(');\n"),
        (TOTAL, "", "fee: 5 }", "fee: 5, total: 105 }"),
        (HEADING, f"    await test.step('receipt', async () => {{\n  {HEADING}    }});\n"),
        (CLICK, "    test.slow();\n" + CLICK),
        (TOTAL, f"    {{\n  {TOTAL}    }}\n"),
        ("toBe(105)", "toBe(106)"),
        ("toBe(105)", "toMatchInlineSnapshot(`105`)"),
        ("toEqual({", "toStrictEqual({"),
        ("0.05, 5", "0.05, 8"),
        ("toBeVisible()", "toBeVisible({ timeout: 9000 })"),
        ("toBeVisible()", "toHaveText('Done')"),
        ("getByRole('dialog')", "getByTestId('receipt')"),
        ("    [0, 0],\n", "    [0, 0],\n    [1, 0],\n"),
        ("name: 'negative'", "name: 'below zero'"),
    ],
}


SNAPSHOT = """test('{0}', () => {{
  expect(show('{0}')).toMatchInlineSnapshot({1}`
    It's a \\`{0}\\`,
    (and so on
  `)
}})

"""


@pytest.mark.parametrize("gap", ["", "\n    "])
def test_a_hunk_that_begins_inside_a_snapshot(judge, gap):
    tests = [SNAPSHOT.format(name, gap) for name in ("a", "b", "c")]
    judge("show.test.ts", "".join(tests), (tests[1], ""), "high test-removed")


@pytest.mark.parametrize("expected, edit", [(kind, edit) for kind in EDITS for edit in EDITS[kind]])
def test_edit(judge, expected, edit):
    judge("parse.test.ts", SOURCE, edit, expected)
