// The hooks of hooks.yaml.

/** @type {import('deepcrawl').Hooks['steps']} */
export const steps = {
  // A step gets Playwright's page, and the value of the form field that it belongs to.
  async slideTo(page, value) {
    const slider = page.getByRole('slider');
    const presses = (Number(value) - Number(await slider.getAttribute('aria-valuenow'))) / 10;
    for (let done = 0; done < Math.abs(presses); done++) await slider.press(presses > 0 ? 'ArrowRight' : 'ArrowLeft');
  },
};

/** @type {import('deepcrawl').Hooks['extractors']} */
export const extractors = {
  // An extractor gets the row as a cheerio selection, and gives any JSON value.
  position: (row) => JSON.parse(atob(row.find('.pin').attr('data-pin'))),
};

/** Keeps the vessels north of the breakwater. */
export const filter = (record) => record.position.lat > 54.05;
