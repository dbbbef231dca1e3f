/** The one text behind `weavec explain`, SARIF's rules and the HTML report. */
export interface Explanation {
  title: string;
  meaning: string;
  remedy?: string;
}
