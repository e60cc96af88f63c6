# The label names are the open-domain taxonomy of Das et al., "S3-DST: Structured Open-Domain
# Dialogue Segmentation and State Tracking in the Era of LLMs".
intents:
  information_seeking: find, search for or look up a fact or a specific answer
  analysis: explain, compare, interpret or reason about a complex matter
  creation: write, draw, create, generate or translate something
  open_ended_discovery: chat, joke, greet or thank, or no clear aim
domains:
  ai_machine_learning_and_data_science:
  astrology:
  biology_and_life_science:
  business_and_marketing:
  career_and_job_application:
  clothing_and_fashion:
  cooking_food_and_drinks:
  crafts:
  culture_and_history:
  cybersecurity:
  dating_friendships_and_relationships:
  design:
  education:
  entertainment:
  environment_agriculture_and_energy:
  family_parenting_and_weddings:
  finance_and_economics:
  games:
  geography_and_geology:
  health_and_medicine:
  housing_and_homes:
  humor_and_sarcasm:
  language:
  law_and_politics:
  literature_and_poetry:
  manufacturing_and_materials:
  math_logic_and_statistics:
  music_and_audio:
  news:
  pets_and_animals:
  philosophy:
  physics_chemistry_and_astronomy:
  productivity:
  psychology_and_emotions:
  religion_and_mythology:
  shipping_and_delivery:
  shopping_and_gifts:
  small_talk:
  social_media:
  software_and_web_development:
  sports_and_fitness:
  taxation:
  technology:
  time_and_dates:
  transportation_automotive_and_aerospace:
  travel:
  visual_arts_and_photography:
  weather:
  writing_journalism_and_publishing:
