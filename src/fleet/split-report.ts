const BEFORE_REVIEWS = /"reviews"\s*:\s*$/;
const LONGEST_KEY_AND_SPACE = 200;

/**
 * Cuts the reviews out of a report's text as it arrives, so that `JSON.parse` can take each by itself. That, unlike
 * the streaming parsers, keeps a string's leading U+FEFF, which is evidence here.
 */
export class ReportSplitter {
  /** The text so far, with a 0 in place of each review. */
  rest = "";
  #review: string | null = null;
  #depth = 0;
  #inReviews = false;
  #inString = false;
  #isEscaped = false;

  /** Gives the text of each review that ends in `text`. */
  *take(text: string): Iterable<string> {
    let from = 0;
    for (let at = 0; at < text.length; at++) {
      const sign = text[at];
      if (this.#inString) {
        this.#inString = this.#isEscaped || sign !== '"';
        this.#isEscaped = !this.#isEscaped && sign === "\\";
      } else if (sign === '"') {
        this.#inString = true;
      } else if ((sign === "{" || sign === "[") && ++this.#depth <= 3) {
        this.rest += text.slice(from, at);
        from = at;
        if (this.#depth === 2) this.#inReviews = BEFORE_REVIEWS.test(this.rest.slice(-LONGEST_KEY_AND_SPACE));
        if (this.#depth === 3 && this.#inReviews) this.#review = "";
      } else if ((sign === "}" || sign === "]") && --this.#depth === 2 && this.#review !== null) {
        yield this.#review + text.slice(from, at + 1);
        from = at + 1;
        this.#review = null;
        this.rest += "0";
      }
    }
    if (this.#review === null) this.rest += text.slice(from);
    else this.#review += text.slice(from);
  }
}
